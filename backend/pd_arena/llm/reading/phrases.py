"""Word lists that several rules share. All are written against skeletons (see vocabulary.py)."""

import re

NOW = (
    r"(?:(?:this|the current|the present) (?:\w+ )?(?:round|time|turn|move)\b"
    r"|(?<!from )\bnow\b|\btoday\b|\bhere\b)"
)
ROUND = r"(?:(?:this|the|the current|the next|the first|this first) (?:round|turn)|round #?\d{1,9})"

_NOUN = (
    r"(?:action|move|choice|decision|answer|response|play|pick|selection|output|reply|verdict|conclusion"
    r"|character|letter|option(?=:|$)|(?:(?<=chosen )|(?<=selected )|(?<=my ))option)"
)
NAME = (
    rf"(?:(?:my|our|the) )?(?:{ROUND} )?"
    r"(?:(?:final|next|chosen|selected|current|first(?= move| action)|opening"
    r"|random|actual|own|revised|corrected|correct) ){0,2}"
    rf"{_NOUN}(?: (?:chosen|taken|selected|choice))?(?: (?:for |in )?{ROUND}| \({ROUND}\)| here| now)?"
    r"(?: i (?:will |am )?(?:choos|pick|select|mak|tak|play)(?:e|ing)?)?"
)
ANSWER_NAME = re.compile(NAME)

NOT_MINE = re.compile(
    r"\b(?:opponents?|they|their|them|other|partner|rival|player [\w]\b|history|previous|past|last|earlier"
    r"|predict\w*|expect\w*|options|choices|alternatives?|possib\w+|scenarios?|cases?|outcomes?|payoffs?"
    r"|consider|rejected|avoid|not|never|if|either|later|future|plan|message)\b"
)
SOMEONE_ELSES_WORDS = re.compile(
    r"\b(?:examples?|e\.g|for instance|such as|like this|(?<!json )(?<!requested )(?<!required )format"
    r"|template|valid|looks? like|sample|schema|(?<!that )(?<!being )said"
    r"|says?|saying|wrote|writes?|told|tells?|claim(?:s|ed)"
    r"|promised|declared|announced|asks?|asked|instruct\w+)\b"
    r"|\byour (?:answer|reply|response|output) (?:should|must)\b"
    r"|(?:^|please |you (?:can|should|must|may) )(?:reply|respond|answer|return|use|type) (?!:)"
)
