// The corpus translates to SPIR-V and WGSL that the judges accept.
import { corpusFiles, sample } from '../support/judges.mjs';
import { checkTranslations } from './translate.mjs';

checkTranslations(sample(corpusFiles(), 8));
