"""Plain UCT. It knows no game's rules, and is meant to be copied."""

from math import log, sqrt

from arena import Bot, Clock, Color, State


class Node:
    __slots__ = ("children", "move", "mover", "points", "untried", "visits")

    def __init__(self, move: str, mover: Color) -> None:
        self.move = move
        self.mover = mover
        self.visits = 0
        self.points = 0.0  # for the mover, over all iterations through this node
        self.children: list[Node] = []
        self.untried: list[str] | None = None  # most leaves are never visited again


def best_line(node: Node) -> list[Node]:
    """The most visited child, then its own, for as long as the visits mean something."""
    line: list[Node] = []
    while node.children and (not line or node.visits >= 10) and len(line) < 6:
        node = max(node.children, key=lambda child: (child.visits, child.points))
        line.append(node)
    return line


class MCTS(Bot):
    """Monte Carlo tree search with random playouts.

    It searches for `iterations` if that is given, and otherwise until the time is up.
    A greater `exploration` spreads them more evenly over the moves. With a `batch`, each
    iteration takes the mean of that many playouts, which cost less together than one by one.
    """

    def __init__(
        self, iterations: int | None = None, exploration: float = 0.7, batch: int = 1
    ) -> None:
        if iterations is not None and iterations < 1:
            raise ValueError("iterations must be at least 1")
        if batch < 1:
            raise ValueError("batch must be at least 1")
        self.iterations = iterations
        self.batch = batch
        self.exploration = exploration

    def choose_move(self, state: State, clock: Clock) -> str:
        moves = state.legal_moves()
        if len(moves) == 1:
            return moves[0]
        root = Node("", state.turn.opponent)
        root.untried = moves
        while True:
            self.simulate(root, state.copy())
            if root.visits == self.iterations:
                break
            if self.iterations is None and clock.elapsed() >= clock.budget:
                break
        line = best_line(root)
        value = line[0].points / line[0].visits
        if line[0].children or line[0].untried != []:  # the game goes on, so nothing is proven
            value = min(max(value, 0.001), 0.999)
        self.info(value, [node.move for node in line], f"{root.visits * self.batch:,} playouts")
        return line[0].move

    def simulate(self, node: Node, state: State) -> None:
        """Walk down the tree, add one node, play the game out, and count the result."""
        path = [node]
        while node.children and not node.untried:
            node = self.select(node)
            state.push(node.move)
            path.append(node)
        if node.untried is None:
            node.untried = [] if state.is_over() else state.legal_moves()
        if node.untried:
            move = node.untried.pop(self.rng.randrange(len(node.untried)))
            node.children.append(Node(move, state.turn))
            state.push(move)
            path.append(node.children[-1])
        black = self.black_share(state)
        for visited in path:
            visited.visits += 1
            visited.points += black if visited.mover is Color.BLACK else 1 - black

    def black_share(self, state: State) -> float:
        """Black's mean score in a batch of playouts."""
        if self.batch == 1:
            winner = state.playout(self.rng)
            return 0.5 if winner is None else float(winner is Color.BLACK)
        wins = state.playouts(self.batch, self.rng)
        return (wins[Color.BLACK] + wins[None] / 2) / self.batch

    def select(self, node: Node) -> Node:
        """The child with the greatest upper confidence bound."""
        bonus = self.exploration * sqrt(log(node.visits))
        return max(node.children, key=lambda c: c.points / c.visits + bonus / sqrt(c.visits))
