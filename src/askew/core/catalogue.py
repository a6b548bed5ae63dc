"""The paper's ten models by name. Kept apart from `models`, which is too heavy for `askew --help` to import."""

from typing import Literal, NamedTuple, TypeAlias

Name: TypeAlias = Literal["mca-i", "mca-h", "mca-i-h", "mca-i-hgq", "mca-i-vgh", "rva", "p1", "p1-p2", "sgl", "sgl-kt"]
DenseLoss: TypeAlias = Literal["r0", "r1", "r2", "r3", "r4", "mca"]
Family: TypeAlias = Literal["mca", "rva", "p1", "sgl"]


class Entry(NamedTuple):
    title: str
    family: Family
    reads_image: bool = True


# A model comes after those that it starts from or is taught by.
MODELS: dict[Name, Entry] = {
    "mca-i": Entry("MCA-I", "mca"),
    "mca-h": Entry("MCA-H", "mca", reads_image=False),
    "mca-i-h": Entry("MCA-I-H", "mca"),
    "mca-i-hgq": Entry("MCA-I-HGQ", "mca"),
    "mca-i-vgh": Entry("MCA-I-VGH", "mca"),
    "rva": Entry("RvA", "rva"),
    "p1": Entry("P1", "p1"),
    "p1-p2": Entry("P1+P2", "p1"),
    "sgl": Entry("SGL", "sgl"),
    "sgl-kt": Entry("SGL+KT", "sgl"),
}
