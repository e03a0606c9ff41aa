import { durationFlag, type ControllersDefinition } from '../../apiserver/index.js';

const bakeTime = durationFlag('--bake-time', 'how long an order bakes', '10s');

export const controllers: ControllersDefinition = {
  flags: [bakeTime],
  async run(context) {
    const [{ runRepricer }, { runKitchen }] = await Promise.all([import('./repricer.js'), import('./kitchen.js')]);
    await Promise.all([runRepricer(context), runKitchen(context, context.flag(bakeTime))]);
  },
};
