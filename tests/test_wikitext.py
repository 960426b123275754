"""The wikitext scanner."""

import html

import numpy as np
import pytest

from fastw2v._native.wiki.wikitext import plain_texts


def plain(wikitext):
    data = html.escape(wikitext, quote=False).encode()
    [text] = plain_texts(data, np.array([[0, len(data)]]), " file Файл ".encode(), b" category ")
    return text.decode().splitlines()


CASES = {
    "'''Bold''' and ''it''s\nsame paragraph\n\nNext": ["Bold and its same paragraph", "Next"],
    "== Head ==\ntext\n* one\n#: two\n----\nend": ["Head", "text", "one", "two", "end"],
    "[[cat]]s, [[Felis catus|house cats]], [[Alien: Covenant]], [[3:10 to Yuma]]": [
        "cats, house cats, Alien: Covenant, 3:10 to Yuma"
    ],
    "a{{x|{{y|[[z]]}}|\n\n{{{1}}}}}b, c{{cn}}.": ["a b, c."],
    "a\n{| class=x\n|-\n| {{t\n|}} cell\n:{|\n|inner\n|}\n|}\nb": ["a", "b"],
    "{{table start}}\n|-\n! head\n| cell\n|}\nb": ["b"],
    "a<table><tr><td><table><td>x</table>y</table> b": ["a b"],
    'a<ref name="x/y">{{cite|t}} b</ref><ref name=z/> c<REF>d</REF >.<references />': ["a c."],
    "a<!-- {{ [[ \n\n <ref> -->b <math>\\frac{{a}}{b}}</math> c": ["ab c"],
    "a<br/>b<BR>c H<sub>2</sub>O 10<sup>3</sup> <span style='x'>d</span><div>e</div>": ["a b c H2O 10 3 d", "e"],
    "if a<b and c>d, <nowiki>[</nowiki>x] <gallery>\nFile:a.jpg|b\n</gallery>": ["if a<b and c>d, [x]"],
    "[[File:a.jpg|thumb|200px|alt=Some long words|A [[cat|big cat]] sits]]Text": ["A big cat sits", "Text"],
    "a [[Bild:a b.PNG|mini|hochkant=1.2|links]] b [[Файл:x|мини|200 пкс|справа]] c": ["a b c"],
    "[[画像:a.jpg|サムネイル|右|東京駅の丸の内駅舎]]": ["東京駅の丸の内駅舎"],
    "[[File:a.svg|thumb|See [http://a.org/b?c=d this old page]]]": ["See this old page"],
    "a [[Category:X|key]] [[Kategorie:Y z]]\n[[Luokka:Z|key]]\n[[de:Katze]] [[zh-min-nan:Niau]]": ["a"],
    "[[wikt:cat|cat]] and [[:Category:Cats|its kin]] [[:de:Katze|there]]": ["cat and its kin there"],
    "[https://a.org/x the site], [//b.org b] http://c.org/d www.e.org [http://f.org] g": ["the site, b g"],
    "__NOTOC__a __init__ -{zh-hans:计算机;zh-hant:電腦}-和-{b}--{H|zh:x}-": ["a __init__ 计算机和b"],
}
BROKEN = ["{{", "{{a|b", "{|", "<ref>", "<ref name=x", "<!--", "<math>", "[[", "[[File:a.jpg|", "<table>", "<nowiki>"]


@pytest.mark.parametrize("wikitext", CASES)
def test_prose_is_kept_and_markup_dropped(wikitext):
    assert plain(wikitext) == CASES[wikitext]


@pytest.mark.parametrize("broken", [*BROKEN, "}}", "]]", "|}", "</ref>", "[http://x", "-{"])
def test_broken_markup_costs_at_most_its_paragraph(broken):
    after = "Then{{t}}<ref>r</ref><!-- c --> [[a|this]]<math>m</math><nowiki/>.\n{|\n|x\n|}\n\nLast."
    found = plain(f"First.\n\n{broken} lost\n\n{after}")
    assert (found[0], found[-2:]) == ("First.", ["Then this.", "Last."])


def test_two_slips_do_not_swallow_the_sections_between_them():
    assert plain("{{a\n\nKept.\n== Head ==\nAlso }} kept.") == ["Kept.", "Head", "Also kept."]


PARTS = [
    *BROKEN,
    *"{}[]|<>'_:\n.-=*! a猫",
    "}}",
    "]]",
    "|}",
    "</ref>",
    "-->",
    "\n\n",
    "\n==",
    "http://",
    "www.",
    "-{",
    "}-",
]
PARTS += ["[//", "[[de:", "[[x:", "a b c", "</nowiki>", "</table>", "<div>", "__A", "zh:", ";"]


@pytest.mark.parametrize("seed", range(30))
def test_random_markup_never_grows_or_harms_what_came_before(seed):
    rng = np.random.default_rng(seed)
    for _ in range(300):
        junk = "".join(PARTS[i] for i in rng.integers(len(PARTS), size=rng.integers(40)))
        found = plain(f"First.\n\n{junk}")
        assert found[0] == "First."
        assert len("\n".join(found)) <= len(junk) + 8
        assert not any(ord(c) < 32 for line in found for c in line)


@pytest.mark.parametrize("part", [*BROKEN, "[[a|b ", "[http://a ", "<", "-{", "'", "_", "<ref a\n\n", "{{\n\n"])
@pytest.mark.parametrize("closer", ["", "]]}}"])
def test_deep_markup_needs_no_recursion(part, closer):
    assert plain("First.\n\n" + part * 200_000 + closer * 200_000 + "\n\n== Last ==")[-1] == "Last"
