"""Plain UCT. It knows nothing of any game, and is meant to be copied."""

from math import log, sqrt

from arena import Bot, Clock, Color, State


class Node:
    __slots__ = ("children", "move", "mover", "points", "untried", "visits")

    def __init__(self, move: str, mover: Color) -> None:
        self.move = move
        self.mover = mover
        self.visits = 0
        self.points = 0.0  # for the mover, over all playouts through this node
        self.children: list[Node] = []
        self.untried: list[str] | None = None  # most leaves are never visited again


class MCTS(Bot):
    """Monte Carlo tree search with random playouts.

    It searches for `iterations` playouts if that is given, and otherwise until the time is up.
    A greater `exploration` spreads them more evenly over the moves.
    """

    def __init__(self, iterations: int | None = None, exploration: float = 0.7) -> None:
        if iterations is not None and iterations < 1:
            raise ValueError("iterations must be at least 1")
        self.iterations = iterations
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
        return max(root.children, key=lambda child: (child.visits, child.points)).move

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
        winner = state.playout(self.rng)
        for visited in path:
            visited.visits += 1
            visited.points += 0.5 if winner is None else winner is visited.mover

    def select(self, node: Node) -> Node:
        """The child with the greatest upper confidence bound."""
        bonus = self.exploration * sqrt(log(node.visits))
        return max(node.children, key=lambda c: c.points / c.visits + bonus / sqrt(c.visits))
