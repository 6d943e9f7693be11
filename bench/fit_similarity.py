"""Fits the default descriptor's constants, or with --ablate shows what each ingredient adds."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np

import imgmotif
import sets
from imgmotif.descriptors.auto import FORM, WEIGHTS_FILE, Weighing, layout

LAYOUT = layout(upright=True)
TURNABLE = np.concatenate([np.r_[LAYOUT[name]] for name in layout(upright=False)])
START = {
    "energy": 0.35, "slope": 0.2, "anisotropy": 0.33, "alignment": 0.22, "local_alignment": 0.2,
    "fine_relief": 0.18, "relief": 0.35, "tone_texture": 0.33, "colour": 0.45, "colour_edges": 0.15,
    "covariance": 0.6, "rings": 0.7, "lobes": 0.55, "lobe_pairs": 0.6, "straightness": 0.3,
    "form in photos": 0.22, "form in figures": 0.55, "appearance in drawings": 0.55,
}  # fmt: skip
# Not searched: they only have to be large enough to tell b from d, and a drawing from a photo.
FIXED = {"kind": 0.6, "upright_texture": 0.3, "upright_form": 1.2}


class Trial:
    def __init__(self, data):
        self.clean = {name: sets.describe(data, name, sets.Blocks()) for name in sets.FITTED}
        self.damaged = {
            name: sets.describe(data, name, sets.Blocks(), sets.DAMAGE)[0]
            for name in sets.FITTED[:3]
        }
        self.centres, self.spreads = {}, {"kind": 1.0}
        for name, block in LAYOUT.items():
            values = {key: rows[:, block].astype(float) for key, (rows, _) in self.clean.items()}
            # A block is centred where its weight changes most, so that the change moves it least.
            drawings, others = ("mpeg7", "signs"), ("wang", "brodatz")
            centres = [values[key].mean(axis=0) for key in drawings + others[: name in FORM]]
            self.centres[name] = np.mean(centres, axis=0).round(3).tolist()
            variances = [values[key].var(axis=0).sum() for key in (others, drawings)[name in FORM]]
            self.spreads.setdefault(name, round(np.sqrt(np.mean(variances)), 4))

    def constants(self, values):
        constants = {
            "scales": [1, 1],
            "appearance": [1, 1, values["appearance in drawings"]],
            "form": [values["form in photos"], values["form in figures"], 1],
            "weights": {name: (values | FIXED)[name] for name in LAYOUT},
            "spreads": self.spreads,
            "centres": self.centres,
        }
        return constants | {"scales": [self.scale(constants, upright) for upright in (False, True)]}

    def scale(self, constants, upright):
        """What brings the typical distance between classes to 1."""
        unrelated = []
        for blocks, classes in self.clean.values():
            rows = Weighing(constants, upright).apply(
                blocks[::4] if upright else blocks[::4, TURNABLE]
            )
            apart = imgmotif.distance.cdist(rows)
            unrelated.append(np.median(apart[classes[::4, None] != classes[::4]]))
        return round(1 / np.mean(unrelated), 4)

    def scores(self, values, **options):
        """Retrieval on each set, and how often a damaged image's nearest is of its class."""
        weighing = Weighing(self.constants(values), upright=False)
        retrieval, robustness = [], []
        for name, (blocks, classes) in self.clean.items():
            rows = weighing.apply(blocks[:, TURNABLE])
            collection = sets.collection_of(rows)
            retrieval.append(sets.retrieval(collection, classes, sets.TOP[name], **options))
            if name in self.damaged:
                queries = weighing.apply(self.damaged[name][:, TURNABLE])
                found = imgmotif.distance.nearest(queries, rows).indices[:, 0]
                robustness.append(np.mean(classes[found] == classes))
        return np.array([*retrieval, np.mean(robustness)])


def grouping(trial, values):
    """The mean pair F-measure of the groups."""
    weighing, scores = Weighing(trial.constants(values), upright=False), []
    for blocks, classes in trial.clean.values():
        motifs = imgmotif.find_motifs(sets.collection_of(weighing.apply(blocks[:, TURNABLE])))
        groups = [[member.index for member in motif] for motif in motifs]
        scores.append(sets.pair_f_measure(groups, classes))
    return np.mean(scores)


def fit(trial):
    # Photographs are the hardest set and the commonest kind of collection.
    values = sets.coordinate_search(
        START, lambda v: trial.scores(v) @ [3, 1, 0.7, 0.7, 1.5], (1.6, 1.3), least_gain=0.002
    )
    lines = (f' "{key}": {json.dumps(value)}' for key, value in trial.constants(values).items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"wrote {WEIGHTS_FILE}: {trial.scores(values).round(3)}")


def ablate(trial):
    fitted = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    (photo, figure, _), drawn = fitted["form"], fitted["appearance"][2]
    values = fitted["weights"] | dict(zip(list(START)[-3:], (photo, figure, drawn), strict=True))
    whole = np.append(trial.scores(values), grouping(trial, values))
    print("| Without | WANG | Brodatz | MPEG-7 | Signs | Damaged | Groups |\n" + "|---" * 7 + "|")
    print("| (the whole) |", " | ".join(f"{score:.3f}" for score in whole), "|")
    rows = {name: (values | {name: 0}, {}) for name in START if name in LAYOUT}
    rows["weights by kind"] = (values | dict.fromkeys(list(START)[-3:], 1), {})
    rows["re-ranking"] = (values, {"rerank": False})
    for name, (changed, options) in rows.items():
        changes = np.append(trial.scores(changed, **options), grouping(trial, changed)) - whole
        print(f"| {name} |", " | ".join(f"{change:+.3f}" for change in changes), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ablate", action="store_true")
    args = parser.parse_args()
    (ablate if args.ablate else fit)(Trial(args.data))
