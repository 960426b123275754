"""The templates whose text is part of a sentence. Any other template is dropped.

Each row is a pattern and the names that use it. A pattern lists forms between bars, and the first form whose fields are
all there is written. If there is none, the template is dropped.

    {1}, {text}  an argument, by its place or its name
    {*}, {+}     all unnamed arguments, with spaces between them or without
    {#}          the numbers and units of a measure, without the units to convert to

A name has underscores for its spaces. One that ends in -* or /* stands for a family. One with : is a function.
"""

from functools import lru_cache

from .._native.wiki.wikitext import Templates

LANGUAGES = "ar cs da de el en es fa fi fr he hu it ja ko la nl no pl pt ru sv tr uk"
CURRENCIES = "US$ USD A$ AUD CA$ CAD EUR GBP JPY CNY INR"
SHIPS = "HMS HMAS HMCS HMNZS USS USNS USCGC SMS RMS"

# Wikis copy each other's templates, and these names mean the same wherever they are used.
SHARED = [
    # Numbers, measures and dates.
    ("{1}", "formatnum: zahlenformat: форматировать_число: 格式化数字: nts"),
    ("{#}", "convert cvt conversion convertir converter converti রূপান্তর 단위_변환 تحويل تبدیل chuyển_đổi dönüştürme"),
    ("{1}×10^{e} {u}|{1}×10^{e}|{1} {u}|{1} {ul}|{1}", "val"),
    ("{*}", "unité nombre num число fecha"),
    ("{1} {2}/{3}|{1}/{2}|1/{1}", "frac sfrac fraction bruch дробь 分数"),
    ("{1} {2} {3}|{1} {2}", "oldstyledate сс сс2 датасс"),
    ("{1}", "сс3 railgauge track_gauge"),
    ("{1}年{2}月{3}日", "生年月日と年齢"),
    ("{alt}|as of {2} {1}|as of {1}", "as_of asof"),
    ("c. {1}|c.", "circa c."),
    ("fl. {1}|fl.", "floruit fl."),
    ("r. {1}–{2}|r. {1}", "reign"),
    ("আনুমানিক {1}|আনুমানিক", "আনুমানিক"),
    *((f"{name} {{1}}", name) for name in CURRENCIES.split()),
    ("{+}", "chem linktext"),
    # Words in another language or script. Pronunciations are not words, so they go.
    ("{text}|{texte}|{2}", "lang langx langue rtl-lang wikt-lang script ভাষা llang"),
    ("{3}|{2}", "transl transliteration tlit lang2"),
    ("{text}|{1}", "lang-* script/* langi iast unicode polytonic nastaliq nq jis2004フォント"),
    ("{1}", " ".join(f"{code}S" for code in ("ar", "el", "en", "fr", "grc", "he", "it", "ja", "la", "ru", "zh"))),
    ("{1} ({2}, {3})|{1} ({2})|{3} ({2})|{1}|{2}", "nihongo nihongo3 nihongo4 japonais nihongo_krt нихонго"),
    ("{1}", "nihongo2 ruby 読み仮名 読み仮名_ruby不使用 ルビ"),
    ("{c}|{s}|{t}|{1}", "zh"),
    ("{hangul}|{1}", "korean"),
    # Links, mostly to articles that only another wiki has.
    ("{lt}|{label}|{1}", "ill ill2 illm interlanguage_link interlanguage_link_multi 仮リンク annotated_link"),
    ("{3}|{2}", "interlang"),
    ("{текст}|{2}|{надо}|{1}", "нп нп2 нп3 нп4 нп5 iw не_переведено не_переведено_2 не_переведено_3 не_переведено_5"),
    ("{3}|{1}", "link-* ilh"),
    ("{4}|{3}|{2}", "tsl translink"),
    ("{texte}|{fr}|{1}|{trad}", "lien"),
    ("{tekst}|{1}", "link-interwiki"),
    ("{name}|{1}", "flag flagcountry flagu флагификация পতাকা"),
    *((f"{name} {{1}}", name) for name in SHIPS.split()),
    ("{1} {2}|{2}", "ship"),
    ("{1}-class {2}", "sclass sclass2"),
    ("{1} {2}", "bibleref bibleref2 bibleverse bt-ruslat bt-latrus"),
    # Text that is only styled, or that is marked as doubtful.
    ("{1}", "nowrap nobr nobreak nobold noitalic small smaller big larger midsize em strong center inline-block sub"),
    ("{1}", "smallcaps small_caps sc abbr abréviation tooltip comment vanchor visible_anchor math mvar var chem2 vr"),
    ("{1}", "not_a_typo proper_name as_written kapitälchen versalita petites_capitales nowr разрядка"),
    ("{2}|{1}", "resize fontsize font_size"),
    ("{2}", "color colour couleur"),
    ("{1}{2}|{1}", "sic"),
    ("⟨{1}⟩", "angbr angle_bracket"),
    (" {1}", "sup smallsup"),
    (
        "{text}|{1}",
        "citation_needed_span cn_span clarify_span 要出典範囲 いつ範囲 誰範囲 нет_АИ_2 référence_nécessaire refnec",
    ),
    ("{範囲}", "要出典"),
    # Quotations.
    ("“{1}”", "ilq guillemets"),
    ("\n\n{text}\n\n|\n\n{quote}\n\n|\n\n{1}\n\n", "blockquote quote cquote quotation citation_bloc цитата উক্তি"),
    ("\n\n{Text}\n\n|\n\n{1}\n\n", "zitat"),
    # Characters.
    (" ", "nbsp nbs spaces space thinsp"),
    (" – ", "snd spnd spaced_ndash spaced_en_dash"),
    ("–", "ndash endash en_dash"),
    ("—", "mdash emdash em_dash"),
    ("\xad", "shy"),
    ("=", "="),
    ("'", "' `"),
    ("'s", "'s"),
    ("née {1}|née", "née nee"),
]
# These names mean something else on other wikis. The French {{citation}} is a quotation, and the English one a source.
LOCAL = {
    "de": [("„{Text}“|„{1}“", '"')],
    "en": [("×10^{1}", "e"), ("{2}|{1}", "w"), ("{1}", "date")],
    "es": [("{1}", "esd"), ("siglo {1}", "siglo"), ("\n\n{1}\n\n", "cita")],
    "fr": [
        ("« {1} »", "citation"),
        ("{1} {2} {3}|{1} {2}|{1}", "date date- date_de_naissance date_de_décès"),
        ("{1}e siècle", "s s- sap"),
        ("{*}", "nb"),
        ("{1} €", "euro"),
        ("n° {1}", "numéro n°"),
        *((name, name) for name in ("e", "er", "re", "1er", "1re", "2e", "3e", "4e", "5e", "Ier", "IIe", "IIIe")),
    ],
    "it": [("{1} {ul}|{1} {u}|{1}", "m"), ("\n\n{1}\n\n", "citazione"), ("{1}", "senza_fonte tutto_attaccato")],
    "ja": [("{1}", LANGUAGES)],
    "ru": [("{1}", "s"), ("{1} год", "год")],
    "zh": [("{3}|{1}", "le lj")],
}


@lru_cache(16)
def templates_of(language: str) -> Templates:
    """The table for one wiki. The scanner folds only ASCII letters, so other names are listed in several cases."""
    return Templates(
        {
            form.encode().lower(): pattern.encode()
            for pattern, names in [*SHARED, *LOCAL.get(language, ())]
            for name in names.split()
            for form in (name, name[0].upper() + name[1:], name.upper())
        }
    )
