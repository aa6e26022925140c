from arena.games import Game

# `twins.twin_class` makes these two into `State`s.
class SwarmState:
    class Rules:
        def __init__(self, size: int, pie: bool, /) -> None: ...

    def __init__(self, game: Game, rules: Rules, position: str) -> None: ...

class CilcheforState:
    class Rules:
        def __init__(self, size: int, pie: bool, max_sets: int, /) -> None: ...

    def __init__(self, game: Game, rules: Rules, position: str) -> None: ...
