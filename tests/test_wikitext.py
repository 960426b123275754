"""The wikitext scanner."""

import html

import numpy as np
import pytest

from fastw2v._native.wiki.wikitext import plain_texts
from fastw2v.corpus.inline_templates import templates_of


def plain(wikitext, language="en"):
    data = html.escape(wikitext, quote=False).encode()
    [text] = plain_texts(
        data, np.array([[0, len(data)]]), " file Файл ".encode(), b" category ", templates_of(language)
    )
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
    "[mailto:a@b.org the desk], [tel:+1-555 call] [news:comp.lang.c c] mailto:a@b.org urn:isbn:1 d": [
        "the desk, call c d"
    ],
    "[sftp://a.org b] [worldwind://goto/x c] rtsp://a.org/b seehttp://a.org HTTPS://A.ORG d": ["b c see d"],
    "The news: good. News:Today, hotel:five, [[urn:x|urn]] at 10:30": [
        "The news: good. News:Today, hotel:five, urn at 10:30"
    ],
    "a __notoc__ __NoEditSection__ __kein_inhaltsverzeichnis__ __без_оглавления__ __índice__ __目次__ b": ["a b"],
    "__NOEDITSECTION____NOTOC__a __" + "ก" * 30 + "__ __main__": ["a __main__"],
    "! is a mark.\n\n| is a bar.\n\n!= is not\n\na || b": ["! is a mark.", "| is a bar.", "!= is not", "a || b"],
    "{{Infobox}}\n[[!!!]] is a band,\nfrom here.": ["!!! is a band, from here."],
    "{{start}}\n! head\n| cell\n{{end}}\n\n! a !! b\n\n| a || b\n\n|+ caption\n\n! c": ["! c"],
    "{{lang|fr|a\n\n| name = value\n\nb": ["b"],
    "-{zh-hans;zh-hant|a}- -{R|zh:b}- -{A|zh-cn:c;zh-tw:x}- -{ A; T |zh:d}- -{|e}-": ["a zh:b c d e"],
    "a-{T|x}--{H|x=>zh-cn:y}--{-|zh:x}--{N|zh-cn}--{H;T|x}--{H|" + "zh-cn:x;" * 200 + "}-b": ["ab"],
    "-{sr-ec:два;sr-el:dva}- -{ kk-cyrl : a ; kk-latn : x ; }- -{x=>zh-tw:b;y=>zh-hk:z}- -{zh:c;}-": ["два a b c"],
    "-{size:5}- -{zh:a;b;zh-tw:x}- -{zh:c&amp;}- -{zh:d:e;zh-tw:x}-": ["size:5 a;b c&amp; d:e"],
    "-{zh:[[x|a]]-{b}-{{lang|en|c}};zh-tw:x}- [[x|-{zh:d;zh-tw:x}-]] {{small|-{R|e}-}} -{zh:{{em|f}}}-": ["abc d e f"],
}
BROKEN = ["{{", "{{a|b", "{|", "<ref>", "<ref name=x", "<!--", "<math>", "[[", "[[File:a.jpg|", "<table>", "<nowiki>"]
BROKEN += ["{{nowrap|", "{{lang|fr|2="]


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
PARTS += ["{{convert|1|", "{{chem|", "{{sic}}", "formatnum:", "mailto:", "H|", "=>", "\n!", "\n|"]


@pytest.mark.parametrize("seed", range(30))
def test_random_markup_stays_within_its_room_and_spares_what_came_before(seed):
    rng = np.random.default_rng(seed)
    for _ in range(300):
        junk = "".join(PARTS[i] for i in rng.integers(len(PARTS), size=rng.integers(40)))
        found = plain(f"First.\n\n{junk}")
        assert found[0] == "First."
        assert len("\n".join(found)) <= 2 * len(junk) + 8
        assert not any(ord(c) < 32 for line in found for c in line)


@pytest.mark.parametrize(
    "part", [*BROKEN, "[[a|b ", "[http://a ", "<", "-{", "'", "_", "<ref a\n\n", "{{\n\n", "-{a:", "!\n"]
)
@pytest.mark.parametrize("closer", ["", "]]}}", "}-"])
def test_deep_markup_needs_no_recursion(part, closer):
    assert plain("First.\n\n" + part * 200_000 + closer * 200_000 + "\n\n== Last ==")[-1] == "Last"
