// Every fixture translates to SPIR-V and WGSL that the judges accept.
import { fixtureFiles } from '../support/judges.mjs';
import { checkTranslations } from './translate.mjs';

checkTranslations(fixtureFiles());
