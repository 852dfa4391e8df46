from pd_arena.game.moves import Record


def without_noise(moves_a, moves_b):
    return Record(moves_a, moves_b, moves_a, moves_b)
