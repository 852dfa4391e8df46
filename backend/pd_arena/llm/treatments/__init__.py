"""The wording of each treatment. None of it may name the game or its moves under a neutral framing."""
