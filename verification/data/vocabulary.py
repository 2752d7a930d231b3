"""Patterns for the names that people give to columns, arms and rows."""

import re
import unicodedata

_FALSE = "false|no|falsch|faux|falso|onwaar|nein|non|não|nee|нет|hayır|否"
_TRUE = "true|yes|wahr|vrai|verdadero|verdadeiro|vero|waar|ja|oui|sí|sim|да|evet|是"
TRUTH = {word: str(int(word in _TRUE.split("|"))) for word in sorted(f"{_FALSE}|{_TRUE}".split("|"), key=len)[::-1]}
"""Each word's digit. The longest come first, so that onwaar is replaced before waar."""


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").replace("\u200b", "").split())


def key(name: str) -> str:
    """A name as the patterns below see it: `userID`, `user_id` and `User ID:` are all `user id`. Units stay."""
    # "No. clicks" counts them, but "no clicks", "no.clicks" and "!clicked" may count the others.
    words = re.sub(r"\bno\. ", "number ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return " ".join(re.findall(r"[^\W_]+|[#%‰$€£¥₹~¬]|!(?=\w)", words))


def is_a(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(key(name)))


def are_neighbours(name: str, other: str) -> bool:
    """Whether two names follow one another, in either order, as A and B do, or `arm 2` and `arm 1`."""
    return bool(name and other) and name[:-1] == other[:-1] and abs(ord(name[-1]) - ord(other[-1])) == 1


def numbered_clock(label: str) -> str | None:
    """What a label such as `Round 7` or `day_7` counts, or "" for a bare 7. None for any other."""
    numbered = re.fullmatch(r"(\D*?)[\W_]*\d+", label)
    return numbered[1] if numbered and (not numbered[1] or is_a(CLOCK, numbered[1])) else None


def negates(name: str, other: str) -> bool:
    negated = re.fullmatch(r"(?:no |not |non ?|un)(.+)", key(name))
    return bool(negated and negated[1].removesuffix("s") == key(other).removesuffix("s"))


def are_opposites(failures: str, successes: str) -> bool:
    """Whether two columns count what did not happen and what did, as `losses` and `wins`, or `no click` and `click`."""
    bad, good = key(failures), key(successes)
    return (
        (bad, good) in (("losses", "wins"), ("misses", "hits"), ("lost", "won"))
        or (TRUTH.get(bad), TRUTH.get(good)) == ("0", "1")
        or (is_a(FAILURES, bad) and "success" in good)
        or negates(failures, successes)
    )


def is_rate_of(name: str, count: str) -> bool:
    """As `conv. rate` and `CVR` are of `conversions`."""
    words = {"cvr": "conversion rate", "ctr": "click rate"}.get(key(name), key(name))
    rate = re.fullmatch(r"(\w{4})\w* (?:rate|%|pct)(?: %)?", words)
    return bool(rate and key(count).startswith(rate[1]))


def _counted(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:n|num|number|#|total|unique|sum)(?: of)? |no of )?(?:{words})(?: count| total)?")


ARM = re.compile(
    r"(?:(?:chosen|test|experiment|ab) )?(?:arms?|actions?|variante?|variation|treatment|group|condition|version|"
    r"bucket|option|choice|item|trt)(?: id| name| label)?"
)
REWARD = re.compile(
    r"(?:rewards?|outcome|payoff|gain|result|response|value|revenue|y|success|converted|conversion|click|clicked|voted)"
    r"(?: [%$€£¥₹])?"
)
TRIALS = _counted(
    "n|trials|total|pulls|plays|visitors|visits|users|sessions|impressions|views|assigned|sent|recipients|exposures|"
    "participants|patients|subjects|samples|sample size|size|attempts|impr|delivered|n obs|"
    "besucher|visiteurs|visitantes|len|count star|cnt|anzahl|records|occurrences|(?:n|num) rows|"
    "count(?: of)?(?: (?:user|visitor|session) id| converted)?"
)
SUCCESSES = _counted(
    "k|success|successes|conversions?|converted|clicks?|clicked|voted|votes|voters|wins|purchases|purchased|bought|"
    "buyers|purchasers|orders|transactions|key events|leads|installs|signups|sign ups|signed up|booked|bookings|"
    "subscribed|responses|responded|responders|opens|opened|hits|yes|true|sum|converted (?:users|visitors)"
)
FAILURES = _counted("failures?|fails?|failed")
PERHAPS_FAILURES = re.compile(
    r"(?:.* )?(?:no(?! of)|not|without|lost|"
    r"(?:non|incorrect|wrong|fail|bounce|miss|reject|declin|abandon|churn|ignor)\w*)(?: .*)?"
)
WEIGHT = re.compile(rf"counts|weight|freq|frequency|{TRIALS.pattern}")
RATE = re.compile(r"(?:.* )?(?:%|‰|percent|percentage|pct|rate|ratio|share|per|ctr|cvr)(?: .*)?")
PERCENT = re.compile(r"(?:.*\D )?(?:%|percent|pct|prozent)")
PROPENSITY = re.compile(
    r"(?:(?:action|arm|logging) )?(?:propensity|propensities|pscore)(?: scores?)?|"
    r"(?:action|arm|logging|assignment|selection) prob(?:ability)?"
)
PERHAPS_PROPENSITY = re.compile(
    r"(?:1 )?(?:p|pi|ps)|s?w|wt|wgt|iw|log ?(?:p|pi|prob)|"
    r"(?:.* )?(?:propensit\w*|pscore|prob|probs|probabilit\w*|s?ip[ts]?w|ips|inv|inverse|weights?|traffic|allocation)"
    r"(?: .*)?"
)
_LOSS = "(?:log ?)?loss(?:es)?|regrets?|err(?:ors?)?|r?mse|map?e|brier|wer|latency|churn|bounce rate"
NO_REWARD = re.compile(rf"(?:.* )?(?:{_LOSS}|costs?|cum|cumulative|cumsum|running|rolling|moving|so far)(?: .*)?")
"""Less is better, or a row holds more than its own round."""
GAIN = re.compile(rf"{SUCCESSES.pattern}|r|score|profit|payout|return|sales|amount|purchase|signup|won|win")
"""More is better, so it is the reward if no other column can be."""
CONTEXT = re.compile(rf"(?:context|segment|stratum|cohort|cluster|state|treated|weight)(?: id)?|{PROPENSITY.pattern}")
"""It describes the round."""
ONE_OF_A_SERIES = re.compile(rf"(?:(?:{ARM.pattern}) |(?:{ARM.pattern}|[a-z]) ?(?=\d))?(?:[a-z]|\d+)")
VARIANT = re.compile(
    rf"{ONE_OF_A_SERIES.pattern}|(?:{ARM.pattern}|test|challenger|treated|experiment(?:al)?|exposed)(?: .*)?|new"
)
_INCUMBENT = (
    "controls?|ctrl|ctl|cntrl|standard of care|default|baseline|old|original|current|existing|"
    "legacy|incumbent|champion|status quo|hold ?out|holdback|safe|placebo|"
    "(?:un|not |non ?)(?:treated|exposed)|no treatment|(?:usual|standard) care|sham|reference|"
    r"contr[oô]le|control(?:lo|e?gr\w+)|origin(?:ale|eel)|témoin|kontrol\w*|контрол\w*|[对對対]照[组組群]|控制[组組]|"
    "コントロール|대조군|оригинал|オリジナル|原始(?:版本)?|원본|ursprünglich|referenz|référence|referencia"
)
IN_FULL = dict.fromkeys(("ctrl", "ctl", "cntrl"), "control") | dict.fromkeys(("treat", "trt"), "treatment")
INCUMBENT = re.compile(rf"(?:{_INCUMBENT})(?: .*)?")
LIKELY_DEFAULT = re.compile(rf"(?:{_INCUMBENT})(?: (?:arm|group|variant|version|page|design|model|policy))?")
SPEAKS_OF_A_DEFAULT = re.compile(rf"(?:.* )?(?:{_INCUMBENT})\d*(?: .*)?")
NAMES_A_BASELINE = re.compile(
    r"(?:(.*?) )??(?:vs|versus|over|against|relative to|compared (?:to|with)|"
    r"(?:baseline|control|default|reference)(?: arm| variant| group)?(?: is)?) (.+)"
)
"""As in `Lift vs A` and `Baseline: A`. Its groups are what comes before those words, and what follows them."""
_AS_BEFORE = (
    r"(?:.* )?(?:alte[rs]?|bisherig\w*|ancien\w*|actuel\w*|ac?tual|oude?|стар(?:ая|ый)|held out|as is)(?: .*)?|"
    r".*(?:旧|現行|现行|기존).*"
)
PERHAPS_DEFAULT = re.compile(
    rf"{SPEAKS_OF_A_DEFAULT.pattern}|(?:no|without|pre|ohne|sans|sin|sem|senza|zonder) \D+|{_AS_BEFORE}"
)

INDEX = re.compile(
    r"|#|index|idx|unnamed \d+|level \d+|(?:.* )?id|(?:row|round)(?: no| nr| num| number| #)?|"
    r"(?:.* )?(?:date|datum|datetime|timestamp)|.* at"
)
PERHAPS_INDEX = re.compile(
    r"t|i|n|x|no|nr|num|number|rounds|ts|time|step|timestep|time step|trial|period|iteration|iter|epoch|episode|"
    r"hour|day|weekday|week|month|quarter|year|user|visitor|customer|session|obs|observation|"
    r"\w+ ago|run|seed|rep|replicate|repetition|fold|batch"
)
SUBJECT_ID = re.compile(r"(?:user|visitor|customer|session|patient|request|event) id")
PERIOD = re.compile(r"t|ts|time|period|hour|(?:week)?day|week|month|quarter|year|(?:.* )?(?:date|datetime|timestamp)")
CLOCK = re.compile(
    rf"(?:{PERIOD.pattern}|rounds?|(?:time ?)?step|iter(?:ation)?|trial|episode|epoch)"
    r"(?: (?:id|idx|index|no|nr|num|number|#))?"
)
ROW_NUMBER = re.compile(r"#|no|nr|row(?: no| nr| num| number| #)?")
SNAPSHOT = re.compile(r"(?:.* )?(?:snapshot|as ?of|export(?:ed)?|extract(?:ed)?|refreshed|updated|through)(?: .*)?")
CYCLE = re.compile(r"hour|(?:week)?day|week|month|quarter")
"""A clock that may start again."""
REMARKS = re.compile(r"notes?|comments?|remarks?|description")
TOTAL = re.compile(
    r"(?:grand |sub ?|row |column )?(?:totals?|sum|average|avg|mean|median)|overall|all|all (?:arms|variants|groups)|"
    r"summe|gesamt(?:ergebnis)?|insgesamt|mittelwert|durchschnitt|total[et]|(?:eind)?totaal|somme|suma|moyenne|"
    r"toplam|razem|yhteensä|celkem|итого|合计|合計"
)
SUMMARY = re.compile(rf"(?:.* )?(?:{TOTAL.pattern})(?: .*)?")
"""It has a total's word somewhere, as `All users` and `A Average` do. So may an arm's name."""
STATISTIC = re.compile(r"count|sd|st ?d(?: ?ev)?|se|sem|var|variance|standard (?:deviation|error)|min(?:imum)?|maximum")
NAMES_A_STATISTIC = re.compile(
    r"p \D+|(?:.* )?(?:prob|probability|chance|confidence|significance|share|avg|average|mean|upper|lower|ci)(?: .*)?"
)
DERIVED = re.compile(
    r"max|maximum|min|minimum|(?:best|worst)(?: arm)?|oracle|chosen|diff|difference|ratio|delta|lift|uplift|change|"
    r"target|goal|expected|winner|required .*|last (?:year|month|week)|per day|"
    r"(?:is|has) .*|.* (?:se|sd|std|stderr|flag)"
)
"""A row or a column that may be worked out from the arms, or describe the round."""
_COVARIATE = (
    r"(?:(?:user|visitor|customer|patient|traffic|utm) )?(?:context|segment|stratum|cluster|country|region|state|city|"
    r"geo|market|locale|language|device|platform|os|browser|channel|source|referrer|age|gender|sex|position|"
    r"day of week)(?: id| type| category| code| group)?|(?:is )?(?:mobile|weekend|holiday|(?:new|returning) user)|"
    r"is (?:new|returning)"
)
DESCRIBES_THE_PULL = re.compile(
    "|".join([_COVARIATE, *(role.pattern for role in (SUBJECT_ID, PERHAPS_INDEX, CLOCK, REMARKS, PROPENSITY))])
)
"""It is no arm and no reward, and a mean over all its values is what a user wants."""
DESCRIBES_THE_ROUND = re.compile(
    rf"{CONTEXT.pattern}|{_COVARIATE}|{NO_REWARD.pattern}|(?:chosen |played )?(?:arm|action|choice)|"
    r"epsilon|eps|eta|lr|learning rate|temperature|std|sd|var|variance|p value|any"
)
"""Beside arms with other names, a column of a table that is called so may be no arm."""
BESIDE_COUNTS = re.compile(
    rf"{RATE.pattern}|(?:up)?lift|{TOTAL.pattern}|(?:total )?(?:revenue|spend|cost)(?: [$€£¥₹])?"
)
TREATED = re.compile(
    r"(?:(?:is|in|was|group|variant|arm) )?(?:treated|treatment|treat|exposed|test)(?: flag| group| dummy)?"
)
A_TREATMENT = re.compile(
    r"(?:treatment|treated|test|new|challenger|mutant|behandlung|neu|tratam[ie]+nto|traitement|nouveau|nuevo|novo)"
    r"(?: (?:arm|group|page|version))?"
)
FEATURE = re.compile(r"(?:x|z|feat|feature|covariate) ?\d*")
LEFT_OVER = re.compile(r"others?|rest|misc")
"""An arm of this name is hardly the default, even if it comes first."""
NO_TREATMENT = re.compile(r"none|off|disabled|false")
USUAL_PRACTICE = re.compile(
    r"base|bau|business as usual|prod|production|live|main|master|wt|stable|standard|previous|orig|before|pre|"
    r"without|psa|vehicle|pbo|soc|cg|tau|ref|comparator|wait ?list|nothing|0 mg|unchanged|full price|"
    r"wild ?type|comparison|benchmark|regular|normal|classic"
)
"""An arm of this name may be the default."""
DEFAULT = re.compile(r"(?i)(?:control|default|baseline)(?:[ _-](?:group|arm))?|.*\((?:control|default|baseline)\)")

MISSING = frozenset(("", "na", "n/a", "nan", "nat", "null", "none", "<na>", "#n/a", "\\n", "-", "–", "—", ".", "?"))
PLACEHOLDER = re.compile(
    r"(?i)[(<\[](?:[^\W\d]| ){3,}[)>\]]|-{2,}|not[ _](?:set|in[ _]\w+)|no[ _](?:variant|group|bucket|arm)|"
    r"(?:not[ _]|un|in)(?:assigned|enrolled|bucketed|allocated|eligible|randomi[sz]ed)|"
    r"__hive_default_partition__|undefined|unknown|missing|excluded|unspecified|[$_]*multiple(?:[ _]exposures)?_*|"
    r"[$_]+\w*n(?:ull|one)[$_]*|n\.a\.|ᴺᵁᴸᴸ|∅|#(?:nv|\w+/\w!?|[¡¿]?[^\W\d]+[!?])"
)
"""What exports write for a missing label: words in brackets, such as (not set), or an error, such as #REF!."""
IN_PERCENT = re.compile(
    r"(?i)(?<!\d)(?<!\d )[%％]|\b(?:pct|per ?cent|prozent|p[ou]+rcent|percent(?:age|ua)|процент)(?!ile)|百分|"
    r"\bper 100\b(?![,.]\d)"
)
LESS_IS_BETTER = re.compile(
    rf"(?i)^(?:{_LOSS}|costs?)(?: rates?)?(?: (?:by|per|of each) .*)?$|(?<!weight )\b(?:loss(?:es)?|regrets?)\b|"
    r"\b(?:low|less|small)\w* (?:is|=) better|\b0 ?= ?(?:yes|true|success)"
)
CUT_SHORT = re.compile(
    r"(?i)\bonly showing\b|\btruncated\b|\bomitted \d|\bbeen omitted\b|\d more rows\b|"
    r"\bpage \d+ of (?!1\b)\d|\bshowing [\d ,–-]+ of \d"
)
EXCLUDES_A_ROW = re.compile(
    r"(?i)\b(?:excluded?|ignore|invalid|duplicate|discard|bot|test account|not an arm|forecast|do not use)\b"
)
OTHER_ORDER = re.compile(
    r"(?i)\b(?:newest|latest|most recent)\b.* (?:first|to oldest|on top)|\bdescending\b|"
    r"\b(?:sorted|ordered) by (?!date|time|day|week|month|round)"
)
OVERLAPPING = re.compile(r"(?i)\b(?:rolling|trailing|moving av\w*|running totals?|cum|cumulative|(?:7|14|28|30)d)\b")
WHAT_IS_MEASURED = re.compile(r"(?:metric|goal|event|kpi|measure|experiment|study)(?: id| name| type)?")
UNIT = re.compile(r"units?|scale")
NO_SUCCESS = re.compile(rf"(?:not |non ?|un){SUCCESSES.pattern}|{FAILURES.pattern}")
SCALED = re.compile(
    r"(?i)\b(?:in|×|x) (?:thousands|millions|hundreds|1,?000s?)\b|\((?:thousands|millions|k|'?000s?)\)|'000|"
    r"\b(?:in|en) (?:000s?|k|tsd|tausend|mio|milliers|miles)\b|(?<!\w)[x×]1,?000\b|\bunits?: 1,?000|"
    r"‰|(?<!\d )\b(?:bps|basis points)\b|\bper (?:10{0,2},?000|mille|thousand)\b|\bin (?:lakh|crore)s?\b|"
    r"[单單単]位[:：] ?[千万萬]"
)
"""A title or a footnote that says that the cells are not the numbers themselves."""
SCALED_COUNT = re.compile(r".+ (?:k|m|mm|mn|thousands|millions|tsd|mio)")
"""Such a name of a count, as in Visitors (K), gives its unit."""
FOOTNOTE = re.compile(
    r"(?i)(?:source|notes?|generated|exported|created|printed|end of)\b.*|\(?\d+ rows?\b.*|[*©].*|```"
)

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
MONTH = re.compile(rf"(?:{MONTHS})[a-z]*")
WEEKDAYS = "mon|tue|wed|thu|fri|sat|sun"
OTHER_MONTHS = (
    "janvier|janv|januar|jänner|januari|enero|ene|gennaio|janeiro",
    "février|févr|februar|februari|febrero|febbraio|fevereiro|fev",
    "mars|märz|mär|mrz|maart|marzo|março",
    "avril|avr|abril|abr|aprile",
    "mai|mei|mayo|maggio|maio",
    "juin|juni|junio|giugno|junho",
    "juillet|juil|juli|julio|luglio|julho",
    "août|augustus|agosto|ago",
    "septembre|septiembre|settembre|setembro",
    "octobre|oktober|okt|octubre|ottobre|outubro",
    "novembre|noviembre|novembro",
    "décembre|déc|dezember|dez|diciembre|dic|dicembre|dezembro",
)
"""Each month in French, German, Dutch, Spanish, Italian and Portuguese."""
ONE_PERIOD = re.compile(rf"(?i)[^\W\d]* ?\d+|(?:{MONTHS}|{WEEKDAYS})[a-z]*")
"""A day, week or month that has no date: 7, Week 3, Monday."""
DATE = re.compile(
    rf"(?i)(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?:[ T,].*)?|\d{{4}}[-/ ]?[WQ]\d\d?|\d{{4}}[-/]\d\d?|\d\d?:\d\d.*|"
    rf"(?:(?:\w+\.?,? ){{1,2}}|\d\d?-)?(?:{MONTHS})[a-z]*\.?[- ]\d.*|"
    rf"(?:[a-z]+,? )?\d\d?[- ](?:{MONTHS})[a-z]*|\d\d?(?:{MONTHS})\d\d(?:\d\d)?(?:[: ].*)?|\d{{8}}T\d{{4}}.*)"
)
