import { appendFileSync } from 'node:fs';
import Mocha from 'mocha';

/** The usual report, and a line `PASSED FAILED` added to the file named by the reporter option `output`. */
export default class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      appendFileSync(options.reporterOption.output, `${this.stats.passes} ${this.stats.failures}\n`);
    });
  }
}
