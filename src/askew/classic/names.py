"""The authors' parameter names, and ours."""

import re
from typing import Literal

from askew.core.catalogue import Family, Name

# Each pattern is applied in turn, to the name between dots: ".encoder.fusion.1.weight".
_CO_ATTENTION = {
    r"backbone": "",
    r"enc_list": "guide_blocks",
    r"(guide_blocks\.\d+)\.norm2": r"\1.feed.norm",
    r"dec_list": "guided_blocks",
    r"(guided_blocks\.\d+)\.norm2": r"\1.other.norm",
    r"(guided?_blocks\.\d+)\.norm1": r"\1.own.norm",
    r"norm3": "feed.norm",
    r"mhatt1?": "own",
    r"mhatt2": "other",
    r"ffn": "feed",
    r"linear_q": "query",
    r"linear_k": "key",
    r"linear_v": "value",
    r"linear_merge": "merge",
    r"attflat_lang": "pool_guide",
    r"attflat_img": "pool_guided",
    r"(pool_guided?)\.mlp": r"\1.weigh",
    r"fc\.linear": "hidden",
    r"linear": "output",
    r"a_2": "scale",
    r"b_2": "shift",
}
_SHARED = {
    r"encoder|decoder|rnn_model": "",
    r"word_embed": "embedding",
    r"option_rnn": "option_lstm",
    r"ques_rnn|q_rnn": "question_lstm",
    r"hist_rnn|h_rnn": "history_lstm",
}
_BY_FAMILY: dict[Family, dict[str, str]] = {
    "mca": {
        r"image_features_projection": "project_image",
        r"image_MCAN_Net": "image_net",
        r"hist_MCAN_Net": "history_net",
        r"vqa_MCAN_Net": "grounded_net",
        r"proj_norm": "norm",
        r"proj": "project",
        r"fusion": "fuse",
        **_CO_ATTENTION,
    },
    "rva": {
        r"1\.embed_y\.0": "value",
        r"1\.embed_g\.0": "gate",
        r"RvA_MODULE": "",
        r"Q_ATT_ref\.embed": "refer_gate",
        r"Q_ATT_ref\.att\.1": "refer_weigh",
        r"Q_ATT_ans\.embed": "answer_gate",
        r"Q_ATT_ans\.att\.1": "answer_weigh",
        r"ATT_MODULE\.V_embed": "look_image",
        r"ATT_MODULE\.Q_embed": "look_words",
        r"ATT_MODULE\.att\.1": "look_weigh",
        r"INFER_MODULE\.embed": "infer_gate",
        r"INFER_MODULE\.att\.1": "infer",
        r"PAIR_MODULE\.H_embed": "pair_entry",
        r"PAIR_MODULE\.Q_embed": "pair_question",
        r"PAIR_MODULE\.MLP\.1": "pair_match.0",
        r"PAIR_MODULE\.MLP\.3": "pair_match.1",
        r"PAIR_MODULE\.att": "pair",
        r"H_ATT_ans\.H_embed": "recall_entry",
        r"H_ATT_ans\.Q_embed": "recall_question",
        r"H_ATT_ans\.att\.1": "recall_weigh",
        r"V_Filter\.filter\.1": "filter",
        r"fusion\.1": "fuse",
    },
    "p1": {
        r"cap_rnn": "caption_lstm",
        r"Wh1\.1": "recall_entry",
        r"Wq1\.1": "recall_question",
        r"Wqh1": "recall_weigh",
        r"Wi2\.1": "question_look.region",
        r"Wq2\.1": "question_look.cue",
        r"Wall2": "question_look.weigh",
        r"Wc3\.1": "caption_words.state",
        r"Wqs3\.1": "caption_words.cue",
        r"Wcs3\.1": "caption_words.caption",
        r"Wall3": "caption_words.weigh",
        r"c2c\.1": "caption_words.output",
        r"Wi4\.1": "caption_look.region",
        r"Wc4\.1": "caption_look.cue",
        r"Wall4": "caption_look.weigh",
        r"Wq5\.1": "question_words.state",
        r"Wqs5\.1": "question_words.cue",
        r"Wcs5\.1": "question_words.caption",
        r"Wall5": "question_words.weigh",
        r"q2q\.1": "question_words.output",
        r"i2i\.1": "project_image",
        r"q_ref\.1": "balance.0",
        r"q_ref\.4": "balance.2",
        r"q_multi\.1": "mix.0",
        r"q_multi\.4": "mix.2",
        r"fusion_1\.1": "experts.0",
        r"fusion_2\.1": "experts.1",
        r"fusion_3\.1": "experts.2",
    },
    "sgl": {
        r"v_proj": "project_image",
        r"j_proj": "output",
        r"q_nem": "question_net",
        r"h_nem": "history_net",
        r"q_(norm|attflat_\w+)": r"question_net.\1",
        r"h_(norm|attflat_\w+)": r"history_net.\1",
        r"sgm\.sparse\.linear_q": "edge_query",
        r"sgm\.sparse\.linear_k": "edge_key",
        r"sgm\.sparse\.gs\.linear_g": "edge_open",
        r"sgm\.upm\.(\d+)\.norm1": r"updates.\1.norm",
        r"sgm\.upm\.(\d+)\.norm2": r"updates.\1.feed.norm",
        r"sgm\.upm": "updates",
        **_CO_ATTENTION,
    },
}
_DICTIONARY = {r"user_dict": "table", r"Wc": "cue", r"Wd": "key", r"Wall": "weigh"}
# What their programs save and never use, under our names.
UNUSED: dict[Name, tuple[str, ...]] = {
    "mca-h": ("project_image.", "fuse."),
    "mca-i-hgq": ("fuse.", "history_net.pool_", "history_net.norm.", "history_net.project."),
    "p1": ("a2a.",),
    "p1-p2": ("a2a.",),
    "sgl": ("sgm.sparse.fc.",),
    "sgl-kt": ("sgm.sparse.fc.",),
}


def our_name(theirs: str, family: Family | Literal["dictionary"]) -> str:
    name = f".{theirs}."
    for pattern, ours in (_SHARED | (_DICTIONARY if family == "dictionary" else _BY_FAMILY[family])).items():
        name = re.sub(rf"\.(?:{pattern})(?=\.)", ours and f".{ours}", name)
    return name.strip(".")
