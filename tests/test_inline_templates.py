"""Templates whose text is part of a sentence."""

import re

import pytest
from test_wikipedia import page
from test_wikitext import plain

from fastw2v import WikiCorpus
from fastw2v.corpus.inline_templates import LOCAL, SHARED

CASES = {
    "{{formatnum:1200}}, {{FORMATNUM: 3.5|R}} and {{val|1.6|e=-19|u=C}}": "1200, 3.5 and 1.6×10^-19 C",
    "{{convert|5|km|mi}}, {{cvt|7.5|mi|km|0|abbr=on}}, {{Convert|abbr=on|9|C|1}}": "5 km, 7.5 mi, 9 C",
    "{{convert|6|ft|2|in|m}}, {{convert|60|and(-)|80|kg|lb}}, {{convert|5|°C|°F|0}}": "6 ft 2 in, 60 and 80 kg, 5 °C",
    "{{frac|2}}, {{frac|3|4}}, {{frac|2|1|2}} of {{chem|H|2|O}}": "1/2, 3/4, 2 1/2 of H2O",
    "{{lang|fr|gare|italic=no}}s, {{lang-de|Haus}}, {{transl|ar|DIN|Miṣr}}": "gares, Haus, Miṣr",
    "{{lang|fr|text=a}} {{lang|2=b = c|1=fr}} {{ As_of \n|2018}} {{as  of|2019}}": "a b = c as of 2018 as of 2019",
    "{{nowrap|[[a|b]] ''c''<ref>x|y</ref>{{cn|date=x}} {{small|d{{=}}e<!-- | -->}}}}": "b c d=e",
    "{{nowrap|[[a|b=c]] [http://a.org?b=c d]}}": "b=c d",
    "a{{nowrap| b }}c{{nbsp}}d{{snd}}e{{'s}} f{{lang|fr}}g": "a b c d – e's f g",
    "[[a|{{lang|fr|b}}]] {{ill|c|de|x}} {{ill|x|de|y|lt=d}} {{HMS|Ajax|22|6}}": "b c d HMS Ajax",
    "{{仮リンク|気候|en|Climate}}{{要出典範囲|date=2013年|です}}": "気候です",
    "{{nihongo|Tokyo|東京|Tōkyō}} {{Script/Hebrew|א}}": "Tokyo (東京, Tōkyō) א",
    "{{Нп5|x|текст|en|y}} {{нп3|имя}} {{СС|5|мая|1906|23|апреля}} {{Нет АИ 2|так|1|2}}": "текст имя 5 мая 1906 так",
    "{{রূপান্তর|১০|km|mi}} {{link-en|柏林|Berlin}}{{tsl|en|Spin wave|自旋波}}": "১০ km 柏林自旋波",
    "a{{sfn|Orloff|2000}} {{cite web|title=x}} {{efn|{{lang|fr|x}}}} {{IPA|/x/}} {{language|x|y}} b": "a b",
    "a {{Infobox|area={{convert|5|km}}|{{nowrap|x}}}} {{#if:x|y}} {{lang-stub:x}} {{{lang|x}}} b": "a b",
    "a {{convert|{{population}}|km}} {{nowrap|b [[Category:x}} {{nowrap|[[c}}": "a b c",
    "a {{chem|" + "b|" * 99 + "x=y|" * 99 + "}}": "a " + "b" * 31,
}


@pytest.mark.parametrize("wikitext", CASES)
def test_text(wikitext):
    assert plain(wikitext) == [CASES[wikitext]]


def test_a_quotation_is_a_paragraph():
    assert plain("He said: {{quote|text=No.|author=X}} Then") == ["He said:", "No.", "Then"]


@pytest.mark.parametrize(("language", "text"), [("fr", "a « b » XXe siècle"), ("ru", "a XX"), ("en", "a"), ("", "a")])
def test_the_dumps_language_settles_ambiguous_names(tmp_path, language, text):
    path = tmp_path / "dump.xml"
    path.write_text(f'<mediawiki xml:lang="{language}">{page(1, "a {{Citation|b}} {{s|XX}}")}</mediawiki>')
    assert next(WikiCorpus(path).articles()).text == text + "\n"


@pytest.mark.parametrize("language", LOCAL)
def test_every_row_gives_what_python_formats(language):
    rows = [(pattern, name) for pattern, names in [*SHARED, *LOCAL[language]] for name in names.split()]
    assert len({name.lower() for _, name in rows}) == len(rows)
    for pattern, name in rows:
        for form in pattern.split("|"):
            fields = {field: f"v{i}" for i, field in enumerate(re.findall(r"\{(\w+)\}", form))}
            if not (re.search(r"\{\W", form) or name.endswith(":")):
                source = name.replace("*", "xx") + "".join(f"|{field}={value}" for field, value in fields.items())
                expected = re.sub(r"\{(\w+)\}", r"{f\1}", form).format(**{f"f{k}": v for k, v in fields.items()})
                assert " ".join(plain(f"a {{{{{source}}}}} z", language)).split() == f"a {expected} z".split()
