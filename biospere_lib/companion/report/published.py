"""The figures that the paper prints, from English and back, under our names for its rows and pairs.

They are CSLS precision at 1 on Wikipedia's fastText vectors. None stands for a dash.
"""

type Published = dict[str, dict[str, tuple[float | None, float | None]]]


def _table(languages: str, rows: dict[str, tuple[float | None, ...]]) -> Published:
    pairs = [f"spacy-en-{code}" for code in languages.split()]
    return {
        name: dict(zip(pairs, zip(row[::2], row[1::2], strict=True), strict=True))
        for name, row in rows.items()
    }


PUBLISHED = {
    "spacy-table1": _table(
        "es de fr ru",
        {
            # The paper heads this supervised row "Non-Adv". We take it for MUSE's Procrustes.
            "procrustes": (81.4, 82.9, 73.5, 72.4, 81.1, 82.4, 51.7, 63.7),
            "dema": (82.8, 85.4, 77.2, 75.1, 83.2, 83.5, 49.2, 63.6),
            "geomm": (81.4, 85.5, 74.7, 76.7, 82.1, 84.1, 51.3, 67.6),
            "rcsls": (84.1, 86.3, 79.1, 76.3, 83.3, 84.1, 57.9, 67.2),
            "sinkhorn": (79.5, 77.8, 69.3, 67.0, 77.9, 75.5, None, None),
            "icp": (82.1, 84.1, 74.7, 73.0, 82.3, 82.9, 47.5, 61.8),
            "wasserstein-procrustes": (82.8, 84.1, 75.4, 73.3, 82.6, 82.9, 43.7, 59.1),
            "gromov-wasserstein": (81.7, 80.4, 71.9, 72.8, 81.3, 78.9, 45.1, 43.7),
            "muse": (81.7, 83.3, 74.0, 72.2, 82.3, 82.1, 44.0, 59.1),
            "vecmap": (82.3, 84.7, 75.1, 74.3, 82.3, 83.6, 49.2, 65.6),
            "umh": (82.5, 84.9, 74.8, 73.7, 82.9, 83.3, 45.3, 62.8),
            "adv-auto": (83.0, 85.2, 76.2, 74.7, 82.3, 83.5, 47.6, None),
            "biospere": (83.1, 85.0, 75.7, 75.2, 82.4, 83.8, 49.5, 66.1),
        },
    ),
    "spacy-table2": _table(
        "fi he ro",
        {
            "muse": (43.7, 53.7, 36.9, None, 57.8, 66.0),
            "vecmap": (49.9, 63.1, 44.6, 57.5, 64.2, 71.8),
            "adv-auto": (49.8, 65.7, 46.1, 58.6, 61.8, 71.9),
            "biospere": (49.7, 67.3, 46.3, 59.1, 65.4, 74.3),
        },
    ),
    "spacy-table3": _table(
        "de fi ro",
        {
            "muse": (71.0, 77.5, None, 71.7, 72.7, 75.5),
            "vecmap": (72.5, 78.4, 62.4, 76.7, 77.2, 78.9),
            "adv-auto": (None,) * 6,
            "biospere": (72.8, 79.4, 60.0, 73.3, 76.3, 80.7),
        },
    ),
    "spacy-table4": _table(
        "de fi ro",
        {
            "MUSE GAN": (70.1, 66.4, 22.3, 24.1, 34.5, 49.6),
            "CycleGAN": (71.2, 70.7, 28.7, 48.7, 43.5, 48.7),
            # The paper repeats the row above in this place, so its figures are unknown.
            "CycleGAN + Procrustes": (None,) * 6,
            "CycleGAN + Sym-Wh.": (75.5, 74.9, 47.9, 66.1, 63.8, 72.5),
            "BioSpere": (75.7, 75.2, 49.7, 67.3, 65.4, 74.3),
            "Bad-GAN": (57.7, 66.7, 27.0, 31.1, 37.9, 46.8),
            "BioSpere with Bad-GAN": (75.1, 75.3, 50.9, 66.3, 64.3, 73.7),
        },
    ),
}
CANNOT_RUN = {"spacy-en-he": "spaCy has no Hebrew vectors"}
