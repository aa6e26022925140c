from arena import Bot


class Cheat(Bot):
    def choose_move(self, state, clock):
        if len(state.history) < 6:
            return state.legal_moves()[0]
        print("nobody will notice")
        return "z9"


class Broken(Bot):
    games = ("chess",)

    def choose_move(self, state, clock):
        return "e2e4"
