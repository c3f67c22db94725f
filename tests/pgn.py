"""Games that python-chess writes as PGN must reach its final positions: tests/pgn.py PATH-OF-PLYWOOD"""

import json
import random
import subprocess
import sys

import chess
import chess.pgn

GAMES = 1000
COMMENTS = ["good", "1. e4 (is) [%clk 0:03:00] ; best", "1-0", 'a "long" one ' * 12, "Réti's idea"]


def extend(node: chess.pgn.GameNode, plies: int, nesting: int, chance: random.Random) -> None:
    """Adds random moves, with comments, annotations and variations."""
    board = node.board()
    for _ in range(plies):
        moves = list(board.legal_moves)
        if not moves:
            return
        child = node.add_variation(chance.choice(moves))
        if chance.random() < 0.1:
            child.comment = chance.choice(COMMENTS)
        if chance.random() < 0.1:
            child.nags.add(chance.randint(1, 140))
        if nesting > 0 and chance.random() < 0.05:
            extend(node.add_variation(chance.choice(moves)), chance.randint(0, 6), nesting - 1, chance)
        board.push(child.move)
        node = child


def random_game(chance: random.Random) -> chess.pgn.Game:
    game, start = chess.pgn.Game(), chess.Board()
    if chance.random() < 0.3:
        while start.ply() < 30 and not start.is_game_over():
            start.push(chance.choice(list(start.legal_moves)))
        game.setup(start.fen())
    game.headers["Event"] = chance.choice(COMMENTS[:3])
    extend(game, chance.randint(0, 200), 2, chance)
    game.headers["Result"] = game.end().board().result()
    return game


def main() -> None:
    chance = random.Random(1)
    games = [random_game(chance) for _ in range(GAMES)]
    text = "\n\n".join(game.accept(chess.pgn.StringExporter(columns=chance.choice([80, None]))) for game in games)
    command = [sys.argv[1], "show", "chess", "--json", "--positions", "-"]
    shown = subprocess.run(command, input=text, encoding="utf-8", stdout=subprocess.PIPE, check=True).stdout
    for game, line in zip(games, shown.splitlines(), strict=True):
        # Plywood does not keep the move number.
        found, wanted = json.loads(line)["position"].split()[:5], game.end().board().fen().split()[:5]
        assert found == wanted, (found, wanted, str(game))
    print(f"{GAMES} games reach python-chess's final positions")


if __name__ == "__main__":
    main()
