"""Figures as the three papers print them, misprints included. None is our result."""

# Torkamani and Lohweg, Tables I to IV: correct rate, precision and F-measure.
# Their sensitivity always equals their correct rate.
MEASURES = ("euclidean", "dtw", "canberra", "edit", "lcss", "likelihood_ratio")
PLANTED = {
    "none": (
        "I",
        {
            "euclidean": (0.812, 0.82, 0.816),
            "dtw": (0.807, 0.794, 0.801),
            "canberra": (0.927, 0.913, 0.92),
            "edit": (0.617, 0.601, 0.609),
            "lcss": (0.344, 0.339, 0.341),
            "likelihood_ratio": (0.625, 0.615, 0.627),
        },
    ),
    "gaussian": (
        "II",
        {
            "euclidean": (0.781, 0.769, 0.775),
            "dtw": (0.781, 0.769, 0.775),
            "canberra": (0.835, 0.822, 0.829),
            "edit": (0.601, 0.592, 0.596),
            "lcss": (0.329, 0.324, 0.326),
            "likelihood_ratio": (0.59, 0.584, 0.586),
        },
    ),
    "salt-pepper": (
        "III",
        {
            "euclidean": (0.732, 0.721, 0.727),
            "dtw": (0.748, 0.736, 0.742),
            "canberra": (0.832, 0.82, 0.826),
            "edit": (0.565, 0.557, 0.551),
            "lcss": (0.326, 0.354, 0.34),
            "likelihood_ratio": (0.527, 0.519, 0.523),
        },
    ),
    "blur": (
        "IV",
        {
            "euclidean": (0.794, 0.792, 0.793),
            "dtw": (0.807, 0.794, 0.801),
            "canberra": (0.786, 0.774, 0.78),
            "edit": (0.421, 0.415, 0.418),
            "lcss": (0.331, 0.326, 0.329),
            "likelihood_ratio": (0.606, 0.619, 0.613),
        },
    ),
}
# Their Table V.
SECONDS = dict(zip(MEASURES, (0.09, 3.28, 0.05, 10.28, 29.15, 3.94), strict=True))

# Abdul-Moneim, Table 2.
SEGMENTS = [
    (0.57725, 0.56726, 0.55243, 0.5365, 0.51991, 0.49775, 0.48172, 0.46121),
    (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
    (0.66219, 0.65362, 0.64318, 0.63515, 0.62384, 0.61485, 0.60386, 0.59161),
    (0.79594, 0.79671, 0.79761, 0.79383, 0.79205, 0.79498, 0.78989, 0.77298),
    (0.71867, 0.71399, 0.69931, 0.69375, 0.68924, 0.68241, 0.6759, 0.67096),
    (0.43807, 0.41295, 0.38672, 0.35821, 0.32543, 0.28627, 0.24056, 0.17996),
    (0.54353, 0.55686, 0.56677, 0.58284, 0.59183, 0.60607, 0.61603, 0.62698),
    (0.75807, 0.76444, 0.77251, 0.77604, 0.78321, 0.78595, 0.78546, 0.79414),
    (0.0, 0.0, 0.75807, 0.0, 0.00053105, 0.54353, 0.66219, 0.43807),
    (0.73544, 0.0, 0.0, 0.41295, 0.76444, 0.0, 0.38, 0.65362),
    (0.00022467, 0.55686, 0.7373, 0.0, 0.0, 0.38672, 0.40531, 0.64318),
    (0.77251, 0.0, 0.07886, 0.56677, 0.73658, 0.42855, 0.07886, 0.47279),
    (0.63515, 0.35821, 0.77604, 0.0, 0.17623, 0.58284, 0.38672, 0.60607),
    (0.7335, 0.45188, 0.62384, 0.32543, 0.78321, 0.0, 0.66219, 0.48899),
    (0.17996, 0.28627, 0.23135, 0.59183, 0.72868, 0.47279, 0.61485, 0.28627),
    (0.52792, 0.48899, 0.78595, 0.0, 0.2788, 0.60607, 0.7251, 0.48899),
]
# Table 3: each segment's word for alphabets of 2 to 10.
WORDS = [
    "bbb ccc ccc ddd eee fee fff ggg hhg",
    "aaa bbb bbb ccc ccc ddd ddd eee eee",
    "bbb ccc ccc ddd eee fff fff ggg hhh",
    "bbb ccc ddd ddd eee fff ggg hhh hhh",
    "bbb ccc ddd ddd eee fff ggf ggg hhh",
    "bbb cbb ccc ddc edd eed ffe gff ggf",
    "bbb ccc ccc ddd eee ffe fff ggg hhh",
    "bbb ccc ddd ddd eee fff ggg hhh hhh",
    "bba cbb dcb ddc edc fed ged gfe hge",
    "bba cbb dcb ddc edc fed gfd hfe hge",
    "bba cba dcb ddc edc fed gfd gfe hge",
    "bba cbb dcb ddc edc fed gfd hfe hge",
    "bba ccb dcb ddc eec fed gfd hge hge",
    "bba ccb dcb ddc eec fec gfd hge hge",
    "bbb cbb dcc ddc edd fed gfe gff hgf",
    "bba ccb dcb ddc eec fed gfd hge hge",
]
# Table 5: images retrieved, and the relevant among them, by method and alphabet.
RETRIEVED = {
    ("SAX", 4): (350, 25),
    ("ESAX", 4): (350, 64),
    ("SAX", 10): (66, 19),
    ("ESAX", 10): (21, 16),
    ("SAX", 15): (64, 17),
    ("ESAX", 15): (21, 17),
}

# Lin and Hung: queries won by MCM, tied, and won by QMS, under the set that stands in for theirs.
# Table 4 is on VisTex. Table 5 is on WBIIS (3,000 queries); we take it to use the default scheme.
CONTESTS = {
    ("brodatz", "5S"): (20, 13, 16),
    ("brodatz", "5SP"): (15, 14, 21),
    ("brodatz", "6S"): (21, 7, 22),
    ("brodatz", "6SP"): (15, 12, 23),
    ("wang", "5SP"): (283, 2369, 348),
}
