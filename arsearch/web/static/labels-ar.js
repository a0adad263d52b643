const number = (count) => count.toLocaleString("en");

/** An Arabic noun agrees with its number in five ways. */
function counted(one, two, few, many, other = many) {
  return (count) => {
    const form = new Intl.PluralRules("ar").select(count);
    return { zero: `لا ${few}`, one, two }[form] ?? `${number(count)} ${{ few, many, other }[form]}`;
  };
}

const documents = counted("وثيقة واحدة", "وثيقتان", "وثائق", "وثيقة");
const places = counted("موضع واحد", "موضعان", "مواضع", "موضعًا", "موضع");

export default {
  lang: "ar",
  dir: "rtl",
  comma: "، ",
  other: { lang: "en", name: "English" },
  number,
  search: "بحث",
  prompt: "ابحث بكلمة أو عبارة",
  completions: "اقتراحات الإكمال",
  help: "مساعدة",
  close: "إغلاق",
  api: "الواجهة البرمجية",
  documents,
  fieldNames: {
    id: "المعرّف", title: "العنوان", text: "النص", parent: "الكتاب", source_parent: "الكتاب",
    volume: "المجلد", chapter: "الفصل", page: "الصفحة", passage: "المقطع",
  },

  welcome: "اكتب الكلمة كما تشاء، نجدها بسوابقها ولواحقها وجموعها.",
  examples: "جرّب",
  fields: "الحقول",
  browse: "تصفّح الكل",
  helpTitle: "أدوات البحث",
  operators: [
    ['"حقوق الإنسان"', "العبارة بترتيبها"],
    ['"حقوق الإنسان"~3', "بأي ترتيب، وبينها ثلاث كلمات على الأكثر"],
    ["+الماء", "كلمة لا بد منها"],
    ["-البحر", "كلمة مستبعدة، ومثلها NOT"],
    ["=الكتب", "الكلمة بصيغتها هذه"],
    ["اقتص*", "كل ما يبدأ بهذه الحروف"],
    ["جذر:كتب", "كل مشتقات الجذر"],
    ["عنوان:مصر", "في هذا الحقل وحده، وتُكتب المسافة في اسمه _"],
    ["year:1990..1999", "عدد أو تاريخ في هذا المدى"],
    ["نهر OR بحر", "إحداهما، ولكلتيهما AND، والأقواس للجمع"],
    ["*", "كل الوثائق"],
  ],

  all: "النتائج",
  concordance: "السياقات",
  compare: "كلمات وعبارات",
  results: counted("نتيجة واحدة", "نتيجتان", "نتائج", "نتيجة"),
  places,
  expand: "بحث موسّع",
  expandHint: "أبطأ، وأجود ترتيبًا",
  sort: "الترتيب",
  relevance: "الأقرب إلى البحث",
  ascending: (field) => `${field}، تصاعديًا`,
  descending: (field) => `${field}، تنازليًا`,
  narrow: "تضييق النتائج",
  from: "من",
  to: "إلى",
  apply: "تطبيق",
  more: "المزيد",
  remove: "أزل هذا القيد",
  refine: "ضيّق البحث بهذه العبارة",
  inBook: (count) => `كل المواضع في هذا الكتاب (${number(count)})`,
  related: "نتائج ذات صلة",
  relatedHint: "تشترك مع بحثك في الجذر وحده أو في بعض الكلمات، ولا تدخل في العدد أعلاه.",
  pages: "الصفحات",
  previous: "السابق",
  next: "التالي",

  didYouMean: "هل تقصد:",
  asTyped: "ابحث كما كتبتَ",
  notes: {
    corrected: ({ typed, searched }) => ["لم نجد ", typed, " في أي وثيقة، فبحثنا عن ", searched, "."],
    unknown_field: ({ field, fields }) => ["لا يوجد حقل باسم ", field, ". الحقول هي: ", fields],
    field_as_words: ({ field, fields }) => ["لا يوجد حقل باسم ", field, "، فبحثنا عنه بوصفه كلمة. الحقول هي: ", fields],
    without_vectors: ({ reason }) => ["بحثنا بالكلمات وحدها دون المتجهات: ", reason],
  },
  nothing: "لم نجد ما يطابق بحثك",
  noMore: "لا نتائج في هذه الصفحة",
  causes: {
    absent: (part) => ["لا وثيقة تطابق ", part, "."],
    part: (part) => ["لا وثيقة تجمع ", part, " مع بقية البحث."],
    filter: (field) => ["القيد على ", field, " لم يُبقِ شيئًا."],
  },
  without: (count) => `من دون ذلك: ${documents(count)}`,

  download: "تنزيل الكل بصيغة CSV",
  lines: (first, last) => `المواضع من ${number(first)} إلى ${number(last)}`,
  needsWords: "اكتب كلمة أو عبارة لاستعمال هذا العرض.",
  noLines: "لا مواضع",
  columns: ["الوثيقة", "قبلها", "الكلمة", "بعدها"],

  compareHint: "بحث واحد بطريقتين: بأصل كل كلمة وحدها، وبالعبارات الاسمية التي تؤلفها الكلمات.",
  term: "بالكلمات المفردة",
  phrase: "بالعبارات الاسمية",
  lookedUp: "ما بُحث عنه، وعدد وثائقه:",
  shared: (count) => `المشترك بين الجانبين في هذه الصفحة: ${number(count)}`,
  alsoAt: (rank) => `رقم ${rank} في الجانب الآخر`,
  onlyHere: "ليست في صفحة الجانب الآخر",
  noLookups: { term: "ليس في البحث إلا أدوات.", phrase: "لم نجد عبارة اسمية لهذه الكلمات." },
  noneIndexed: "لا وثيقة فيها ما بُحث عنه مع بقية شروط البحث.",

  back: "عودة إلى النتائج",
  match: (place, count) => `${number(place)} من ${number(count)}`,
  matches: places,
  previousMatch: "الموضع السابق",
  nextMatch: "الموضع التالي",
  part: (place, count) => `القسم ${number(place)} من ${number(count)}`,
  inItsBook: "موضعها من الكتاب",
  wholeBook: "الكتاب كاملًا",
  keyphrases: "العبارات المفتاحية",
  similar: "وثائق مشابهة",
  noSimilar: "لم نجد شيئًا.",
  details: "بيانات الوثيقة",

  waiting: "في انتظار الخادم…",
  retry: "أعد المحاولة",
  failures: {
    400: "لا يمكن إجراء هذا البحث",
    404: "هذه الوثيقة ليست في الفهرس",
    422: "البحث أطول من الحد، أو في رابطه خطأ",
    503: "تتعذّر قراءة الفهرس الآن",
    unreachable: "تعذّر الاتصال بالخادم",
    slow: "تأخّر الخادم في الرد",
    other: "تعذّر إتمام الطلب",
  },
  technical: "تفاصيل تقنية",
};
