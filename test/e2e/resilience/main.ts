import { defineResource, runCommandLine } from '../../../src/apiserver/index.js';
import { Shelf } from './api.js';

await runCommandLine({ name: 'resilience-apiserver', version: '1.0.0', resources: [defineResource(Shelf)] });
