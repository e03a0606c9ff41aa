/** What a pizza gets when it names no toppings. */
export const HOUSE_TOPPINGS: readonly string[] = ['salami', 'mozzarella', 'tomato'];
