"""Tables on a cluster give the counts that they give on one machine."""

import pandas as pd

from fastw2v import TextColumn, Word2Vec, distributed


def counts(model):
    return {key: model.wv.get_vecattr(key, "count") for key in model.wv.index_to_key}


def test_files_and_datasets(ray, sentences, tmp_path):
    table = pd.DataFrame({"id": range(len(sentences)), "body": [", ".join(words).upper() for words in sentences]})
    table[:700].to_parquet(tmp_path / "0.parquet")
    table[700:].to_csv(tmp_path / "1.csv")
    expected = Word2Vec(TextColumn(table, "body"), epochs=1)
    for source in (tmp_path, ray.data.from_pandas([table[:700], table[700:]])):
        model = distributed.train(TextColumn(source, "body"), 2, epochs=1, workers=1)
        assert (counts(model), model.wv.preprocessing) == (counts(expected), expected.wv.preprocessing)
