import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.SplittableRandom;

/** A bot for arena that plays any game. It declares the option LegalMoves, so it needs no rules. */
public class Bot {
    // It flushes each line, as it must: a reply that waits in a buffer loses on time.
    static final PrintStream out = new PrintStream(System.out, true, UTF_8);
    // Seeded for each match, so that the match can be repeated.
    static SplittableRandom random = new SplittableRandom(0);

    /** Picks one of `legal`, which is never empty, within `ms`. `history` holds the moves so far. */
    static String choose(List<String> history, List<String> legal, long ms) {
        // A line such as `info string TEXT` or `info score cp 50` becomes the move's note in a replay.
        out.println("info string one of " + legal.size() + " moves");
        return legal.get(random.nextInt(legal.size()));
    }

    /** How long to think. A late move loses the match, so some of the time is kept back. */
    static long budget(List<String> go, int movesPlayed) {
        String side = movesPlayed % 2 == 0 ? "p1" : "p2"; // if the players take turns
        long bank = number(go, side + "time", -1);
        if (bank < 0) return number(go, "movetime", 1000) * 9 / 10;
        return Math.min(bank / 20 + number(go, side + "inc", 0), bank / 2) * 9 / 10;
    }

    static long number(List<String> words, String key, long otherwise) {
        int at = words.indexOf(key);
        return at < 0 ? otherwise : Long.parseLong(words.get(at + 1));
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        List<String> history = List.of(), legal = List.of();
        for (String line; (line = in.readLine()) != null; ) {
            List<String> words = List.of(line.trim().split("\\s+"));
            switch (words.get(0)) {
                case "ugi":
                    out.println("id name @NAME@");
                    out.println("option name LegalMoves type check default true");
                    out.println("ugiok");
                    break;
                case "setoption": // setoption name N value V
                    if (words.get(2).equals("Seed"))
                        random = new SplittableRandom(number(words, "value", 0));
                    break;
                case "isready":
                    out.println("readyok");
                    break;
                case "position": // position startpos moves M M ...
                    history = words.subList(Math.min(3, words.size()), words.size());
                    break;
                case "legal":
                    legal = words.subList(1, words.size());
                    break;
                case "go":
                    out.println("bestmove " + choose(history, legal, budget(words, history.size())));
                    break;
                case "quit":
                    return;
            }
        }
    }
}
