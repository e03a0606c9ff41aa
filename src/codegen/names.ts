/** `HTTPRoute` gives `httpRoute`. */
export const camelCase = (typeName: string): string =>
  typeName.replace(/^[A-Z]+?(?=[A-Z][a-z]|[^A-Z]|$)/, (capitals) => capitals.toLowerCase());

/** `max-age` gives `MaxAge`. */
export const pascalCase = (text: string): string =>
  text
    .split(/[^A-Za-z0-9]+/)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');

export type Direction = 'ToHub' | 'FromHub';

export const conversionName = (typeName: string, direction: Direction): string => camelCase(typeName) + direction;

export const handDefaulterName = (typeName: string): string => `default${typeName}`;
