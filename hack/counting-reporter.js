import { writeFileSync } from 'node:fs';
import Mocha from 'mocha';

/** The usual report, and a line `PASSED FAILED` in the file named by the reporter option `output`. */
export default class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      writeFileSync(options.reporterOption.output, `${this.stats.passes} ${this.stats.failures}\n`);
    });
  }
}
