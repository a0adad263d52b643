import { currentState } from "./state.js";

const number = (count) => count.toLocaleString("en");
const english = (noun) => (count) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** An Arabic noun agrees with its number in five ways. */
function arabic(singular, dual, plural) {
  return (count) => {
    const forms = { zero: `لا ${plural}`, one: `${singular} واحدة`, two: dual, few: `${number(count)} ${plural}` };
    return forms[new Intl.PluralRules("ar").select(count)] ?? `${number(count)} ${singular}`;
  };
}

const LABELS = {
  ar: {
    lang: "ar",
    dir: "rtl",
    other: { lang: "en", name: "English" },
    search: "بحث",
    prompt: "ابحث بكلمة أو عبارة",
    completions: "اقتراحات الإكمال",
    results: arabic("نتيجة", "نتيجتان", "نتائج"),
    documents: arabic("وثيقة", "وثيقتان", "وثائق"),
    all: "النتائج",
    compare: "كلمات وعبارات",
    term: "بالكلمات المفردة",
    phrase: "بالعبارات الاسمية",
    expand: "بحث موسّع",
    expandHint: "أبطأ، وأجود ترتيبًا",
    didYouMean: "هل تقصد:",
    refine: "ضيّق البحث بهذه العبارة",
    nothing: "لم نجد ما يطابق بحثك",
    advice: "جرّب كلمات أخرى أو قيودًا أقل. الأدوات مثل «في» و«من» لا يُبحث بها وحدها.",
    noMore: "لا نتائج في هذه الصفحة",
    pages: "الصفحات",
    previous: "السابق",
    next: "التالي",
    back: "عودة إلى النتائج",
    keyphrases: "العبارات المفتاحية",
    similar: "وثائق مشابهة",
    details: "بيانات الوثيقة",
    id: "المعرّف",
    api: "الواجهة البرمجية",
    welcome: "اكتب الكلمة كما تشاء، نجدها بسوابقها ولواحقها وجموعها.",
    missing: "هذه الوثيقة ليست في الفهرس",
    failed: "تعذّر إتمام الطلب",
    unreachable: "تعذّر الاتصال بالخادم",
    operators: ["العبارة بترتيبها", "كلمة لا بد منها", "كلمة مستبعدة", "الكلمة بصيغتها هذه", "كل ما يبدأ بهذه الحروف",
      "في العنوان وحده", "كل مشتقات الجذر", "تصفية ببيانات الوثيقة"],
  },
  en: {
    lang: "en",
    dir: "ltr",
    other: { lang: "ar", name: "العربية" },
    search: "Search",
    prompt: "Search for a word or a phrase",
    completions: "Completions",
    results: english("result"),
    documents: english("document"),
    all: "Results",
    compare: "Terms and phrases",
    term: "By single terms",
    phrase: "By noun phrases",
    expand: "Expand",
    expandHint: "Slower, and ranks better",
    didYouMean: "Did you mean:",
    refine: "Narrow the search to this phrase",
    nothing: "Nothing matches your search",
    advice: "Try other words, or fewer operators. Stop words are not searched for on their own.",
    noMore: "There are no results on this page",
    pages: "Pages",
    previous: "Previous",
    next: "Next",
    back: "Back to the results",
    keyphrases: "Keyphrases",
    similar: "Similar documents",
    details: "Details",
    id: "Id",
    api: "JSON API",
    welcome: "Type a word in any form: it is found with its prefixes, suffixes and plurals.",
    missing: "This document is not in the index",
    failed: "The request failed",
    unreachable: "The server cannot be reached",
    operators: ["These words, in order", "Must have this word", "Must not have it", "Exactly this form",
      "Any word that starts so", "In the title", "Any word of this root", "Filter by metadata"],
  },
};

// One for each of the `operators` above.
export const EXAMPLES = ['"حقوق الإنسان"', "+الماء", "-البحر", "=الكتب", "اقتص*", "عنوان:مصر", "جذر:كتب", "year:1990..1999"];

export const labels = () => (currentState().lang === "en" ? LABELS.en : LABELS.ar);
