import { expect } from 'chai';
import { lampApi, useScratchApis } from './scratch-api.js';

describe('the marker @scale', () => {
  const { problemsIn } = useScratchApis();

  for (const [fields, problem] of [
    ['/** @scale replicas */ a: number', '@scale replicas applies only to an integer'],
    [
      '/** @scale replicas */ a: Int32; /** @scale replicas */ b: Int32',
      'Lamp already has a field marked @scale replicas',
    ],
    ['/** @scale selector */ a: string', 'Lamp needs a field marked @scale replicas'],
    ['a: { /** @scale replicas */ b: Int32 }[]', '@scale cannot be inside a list or a map'],
  ]) {
    it(`reports: ${problem}`, () => expect(problemsIn(lampApi(fields)).join('\n')).to.contain(problem));
  }
});
