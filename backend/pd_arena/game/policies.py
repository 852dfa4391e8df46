"""The classic policies and the personas' rules."""

from pd_arena.game.machine import Machine, machine


def random_policy(alpha: float) -> Machine:
    return machine(toss=(alpha, "toss toss toss toss"))


ALLC = machine(cooperate=(1, "cooperate cooperate cooperate cooperate"))
ALLD = machine(defect=(0, "defect defect defect defect"))
TFT = machine(calm=(1, "calm angry calm angry"), angry=(0, "calm angry calm angry"))
STFT = machine(angry=(0, "calm angry calm angry"), calm=(1, "calm angry calm angry"))
GTFT = machine(calm=(1, "calm wronged calm wronged"), wronged=(1 / 3, "calm wronged calm wronged"))
GRIM = machine(calm=(1, "calm grim calm grim"), grim=(0, "grim grim grim grim"))
GRIM_EITHER = machine(calm=(1, "calm grim grim grim"), grim=(0, "grim grim grim grim"))
WSLS = machine(
    cooperate=(1, "cooperate defect defect cooperate"), defect=(0, "cooperate defect defect cooperate")
)
TF2T = machine(
    calm=(1, "calm wary calm wary"), wary=(1, "calm angry calm angry"), angry=(0, "calm angry calm angry")
)
TF3T = machine(
    calm=(1, "calm wary calm wary"),
    wary=(1, "calm warier calm warier"),
    warier=(1, "calm angry calm angry"),
    angry=(0, "calm angry calm angry"),
)
T2 = machine(
    calm=(1, "calm first first first"),
    first=(0, "second second second second"),
    second=(0, "calm calm calm calm"),
)

POLICIES: dict[str, Machine] = {
    "ALLC": ALLC,
    "ALLD": ALLD,
    "TFT": TFT,
    "GRIM": GRIM,
    "GTFT": GTFT,
    "WSLS": WSLS,
    "RANDOM": random_policy(0.5),
    "STFT": STFT,
    "TF2T": TF2T,
    "GRIM_EITHER": GRIM_EITHER,
    "T2": T2,
}

# By `persona_type`. A `custom` persona has no rule.
PERSONA_RULES: dict[str, Machine] = {
    "cooperative": TF3T,
    "tit_for_tat": TFT,
    "selfish": ALLD,
    "forgiving": TF2T,
    "random": POLICIES["RANDOM"],
}
