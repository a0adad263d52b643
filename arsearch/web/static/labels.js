// The page's language: the one in the address that opened it, or else the one last chosen, or else Arabic.

import ar from "./labels-ar.js";
import en from "./labels-en.js";
import { currentState, recall, remember } from "./state.js";

let language = currentState().lang || recall("localStorage", "lang");

export const labels = () => (language === "en" ? en : ar);

export function chooseLanguage(chosen) {
  language = chosen;
  remember("localStorage", "lang", chosen);
}

/** What to call a field. Those that arsearch itself names are translated. */
export const fieldName = (field) => (Object.hasOwn(labels().fieldNames, field) ? labels().fieldNames[field] : field);
