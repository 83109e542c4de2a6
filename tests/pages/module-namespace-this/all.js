export * as passedOn from "./verbs.js";
