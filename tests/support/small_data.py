"""One small log, and one small table of counts."""

PULLS = [("New", 1), ("Control", 0), ("New", 0), ("Control", 1), ("New", 1)]


SAMPLES = {"Control": [0, 1], "New": [1, 0, 1]}


def log(header, row):
    return header + "".join(row.format(i=i, arm=arm, r=r) + "\n" for i, (arm, r) in enumerate(PULLS))


def samples_of(data):
    return {name: rewards.tolist() for name, rewards in zip(data.arm_names, data.samples, strict=True)}


LOG = log("arm,reward\n", "{arm},{r}")


COUNTS = "arm,trials,successes\nOld,12500,1250\nNew,800,96\n"


SPACED = "0.23 0.51 0.78 0.47\n0.13 0.62 0.91 0.33\n0.37 0.44 0.83 0.59\n"
