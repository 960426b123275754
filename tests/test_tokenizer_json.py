"""The tokeniser's rules, as Hugging Face's library runs them."""

import json

import pytest
from test_tokenizer_versions import CLUSTERS, FOLDED, SPELT, random_text

from fastw2v import Tokenizer
from fastw2v.corpus.tokenizer_json import splitting_steps


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("options", [{}, {"lower": False}, {"segmenter": str.split}])
def test_both_find_the_same_words(version, options):
    tokenizers, ours = pytest.importorskip("tokenizers"), Tokenizer(version=version, **options)
    model = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    theirs = tokenizers.Tokenizer.from_str(json.dumps({"model": model} | splitting_steps(ours.settings())))
    texts = [*list(FOLDED)[:-1], SPELT, *(words.replace(" ", "") for words in CLUSTERS)]
    texts += "ﬁne ＮＨＫ２, ΟΔΟΣ soft\xadly a_b_ 北京のケーキ!", "ခြင\u103a\u1037မ"
    scripts = random_text(0, [*range(0xE01, 0xEE0), *range(0x1000, 0x1060), *range(0x1780, 0x17EA)])
    for text in [*texts, " ".join(Tokenizer(version=1)(scripts))]:
        found = theirs.pre_tokenizer.pre_tokenize_str(theirs.normalizer.normalize_str(text))
        assert [word for word, _ in found] == ours(text)
