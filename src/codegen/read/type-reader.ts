import { dirname, relative } from 'node:path';
import type TS from 'typescript';
import { ts } from '../compiler.js';
import { rulesOfUse, isKind, type Field, type ObjectType, type Rules, type Shape } from '../model.js';
import { pascalCase } from '../names.js';
import type { Place, Report } from '../problems.js';
import { reportInapplicableRules } from './check-rules.js';
import { withCoreSchema } from './core-types.js';
import { readDoc } from './doc-comment.js';
import {
  isKindBase,
  isNamedUnion,
  isSharedType,
  lineageOf,
  membersOf,
  objectsExportedBy,
  unionMembersOf,
  versionedBaseOf,
  type KindBase,
  type NamedObject,
} from './interfaces.js';
import type { Markers, Site } from './markers.js';
import { isFromLibrary, placeOf, type Sources } from './sources.js';
import { flattenUnion, type DeclaredMember } from './unions.js';
import { ValueReader, type ObjectReader, type Position } from './value-reader.js';

export interface DeclaredKind {
  readonly declaration: NamedObject;
  readonly type: ObjectType;
  readonly markers: Markers;
}

const ENVELOPE_FIELDS = ['apiVersion', 'kind', 'metadata'];

function rulesOfKind(markers: Markers): Rules {
  const { scope, plural, singular, shortNames, categories, storageVersion, deprecated, printerColumn, ...rules } =
    markers;
  return rules;
}

/** Reads the object types that one types.ts exports, and those that they hold. */
export class TypeReader implements ObjectReader {
  /** In the order that they were met. */
  readonly types: ObjectType[] = [];
  readonly #sources: Sources;
  readonly #file: string;
  readonly #report: Report;
  readonly #values: ValueReader;
  readonly #exportedAs: ReadonlyMap<NamedObject, string>;
  readonly #read = new Map<NamedObject, ObjectType>();

  constructor(sources: Sources, file: string, report: Report) {
    this.#sources = sources;
    this.#file = file;
    this.#report = report;
    this.#values = new ValueReader(sources, this, report);
    this.#exportedAs = objectsExportedBy(file, sources);
  }

  /** A version may export some of `hubKinds` as they are. */
  readKinds(base: KindBase, sites: [Site, ...Site[]], hubKinds: readonly DeclaredKind[] = []): DeclaredKind[] {
    return [...this.#exportedAs].flatMap(([declaration, name]) => {
      const found = this.#kindBaseOf(declaration);
      const hub = hubKinds.find((kind) => kind.declaration === declaration);
      if (found === base || hub) {
        const { description, markers } = hub
          ? { description: hub.type.description, markers: hub.markers }
          : readDoc(declaration, sites, this.#report);
        const type = this.#namedType(declaration, {
          name,
          description,
          rules: rulesOfKind(markers),
          isHubKind: hub !== undefined,
        });
        return { declaration, type, markers };
      }
      // Even if no kind uses the type: a kind's markers on it show that an `extends` was forgotten.
      if (found === undefined) readDoc(declaration, 'a type', this.#report);
      else this.#report(placeOf(declaration), `${name} extends ${found}, but ${sites[0]} extends ${base}`);
      return [];
    });
  }

  readAllButKindBases(): void {
    for (const declaration of this.#exportedAs.keys()) {
      if (!isKindBase(declaration)) this.named(declaration, placeOf(declaration));
    }
  }

  named(declaration: NamedObject, usedAt: Place): Shape {
    const shared = isSharedType(declaration);
    const home = this.#homeOf(declaration);
    const name = shared ? declaration.name.text : home?.name;
    if (name === undefined || this.#kindBaseOf(declaration)) {
      const why = name ? 'is a kind, so it cannot be part of another type' : 'must be exported from this types.ts';
      this.#report(usedAt, `${declaration.name.text} ${why}`);
      return { kind: 'unreadable' };
    }
    const known = this.#read.get(declaration);
    if (known) return { kind: 'object', type: known };
    if (home?.file !== this.#file && !shared) this.#reportShadowed(declaration, name);

    const { description, markers: rules } = readDoc(declaration, 'a type', this.#report);
    const shape: Shape = { kind: 'object', type: this.#namedType(declaration, { name, description, rules, shared }) };
    reportInapplicableRules(rules, shape, placeOf(declaration), this.#report);
    return shape;
  }

  inline(node: TS.TypeLiteralNode | TS.UnionTypeNode, { name, spell, aliases }: Position): Shape {
    const type = this.#add({ name, spell, place: placeOf(node), inline: true, envelope: [], fields: [], rules: {} });
    if (ts.isUnionTypeNode(node)) this.#readUnion(node, type, aliases);
    else type.fields.push(...node.members.flatMap((member) => this.#field(member, type, aliases) ?? []));
    return { kind: 'object', type };
  }

  /** Where generated code imports a type from: this types.ts, or else the project's file that declares it. */
  #homeOf(declaration: NamedObject): { file: string; name: string } | undefined {
    const here = this.#exportedAs.get(declaration);
    if (here !== undefined) return { file: this.#file, name: here };
    const file = declaration.getSourceFile().fileName;
    if (isFromLibrary(declaration) || file.includes('/node_modules/')) return undefined;
    const name = objectsExportedBy(file, this.#sources).get(declaration);
    return name === undefined ? undefined : { file, name };
  }

  /** To declare a type anew changes nothing for one that is re-exported, and that holds the original. */
  #reportShadowed(held: NamedObject, name: string): void {
    const { file, line } = placeOf(held);
    for (const [own] of [...this.#exportedAs].filter(([, exported]) => exported === name)) {
      const original = `the ${name} of ${relative(dirname(this.#file), file)}:${line}`;
      this.#report(
        placeOf(own),
        `a type from another file holds ${original}, not this one: declare that type here too`,
      );
    }
  }

  #kindBaseOf(declaration: NamedObject): string | undefined {
    return lineageOf(declaration, this.#sources, this.#report).find(isKindBase)?.name.text;
  }

  #namedType(
    declaration: NamedObject,
    known: Pick<ObjectType, 'name' | 'description' | 'rules' | 'shared' | 'isHubKind'>,
  ): ObjectType {
    const file = this.#homeOf(declaration)?.file ?? this.#file;
    const spell: ObjectType['spell'] = (namespaceOf) => `${namespaceOf(file)}.${known.name}`;
    const type = this.#add({ ...known, spell, place: placeOf(declaration), inline: false, envelope: [], fields: [] });
    // Before its fields are read, as they may lead back to it.
    this.#read.set(declaration, type);
    if (isNamedUnion(declaration, this.#sources)) this.#readUnion(declaration.type, type, []);

    const fields = new Map<string, Field>();
    for (const ancestor of lineageOf(declaration, this.#sources, this.#report)) {
      const members = membersOf(known.isHubKind && isKindBase(ancestor) ? versionedBaseOf(ancestor) : ancestor);
      const declared = members.flatMap((member) => this.#field(member, type, []) ?? []);
      if (isKindBase(ancestor)) type.envelope.push(...declared);
      else for (const field of declared) fields.set(field.name, field);
    }
    for (const field of fields.values()) {
      if (!isKind(type) || !ENVELOPE_FIELDS.includes(field.name)) type.fields.push(field);
      else this.#report(field.place, `a kind cannot declare ${field.name}: the library does`);
    }
    return type;
  }

  #readUnion(node: TS.UnionTypeNode, type: ObjectType, aliases: Position['aliases']): void {
    // A field that several members inherit is read once, and so is an inline type in it.
    const read = new Map<TS.TypeElement, Field | undefined>();
    const members = (unionMembersOf(node, this.#sources) ?? []).map((member, index): DeclaredMember => {
      const spell: ObjectType['spell'] = (namespaceOf) => {
        const { discriminator = '', members: all = [] } = type.union ?? {};
        const choices = all[index]?.choices.map((choice) => JSON.stringify(choice)).join(' | ');
        return `Extract<${type.spell(namespaceOf)}, { ${JSON.stringify(discriminator)}?: ${choices} }>`;
      };
      const isInline = ts.isTypeLiteralNode(member);
      const elements = isInline ? member.members : lineageOf(member, this.#sources, this.#report).flatMap(membersOf);
      const fields = elements.flatMap((element) => {
        if (!read.has(element)) read.set(element, this.#field(element, { ...type, spell }, aliases));
        return read.get(element) ?? [];
      });
      return {
        place: placeOf(member),
        fields: [...new Map(fields.map((field) => [field.name, field])).values()],
        rules: isInline ? {} : readDoc(member, 'a type', this.#report).markers,
      };
    });
    flattenUnion(type, members, this.#report);
  }

  #add(type: ObjectType): ObjectType {
    // Generated functions are named after their types, with the first letters in either case.
    const rival = this.types.find(({ name }) => name.toLowerCase() === type.name.toLowerCase());
    if (rival) {
      const advice =
        type.inline || rival.inline ? 'make the inline type an interface with a name of its own' : 'rename one';
      const [own, other] = type.shared ? [rival, type] : [type, rival];
      const whose = other.shared ? "the library's type" : `the type on line ${other.place.line}`;
      this.#report(own.place, `${own.name} is also the name of ${whose}: ${advice}`);
    }
    this.types.push(type);
    return type;
  }

  #field(member: TS.TypeElement, owner: ObjectType, aliases: Position['aliases']): Field | undefined {
    const place = placeOf(member);
    if (!ts.isPropertySignature(member) || !member.type || ts.isComputedPropertyName(member.name)) {
      this.#report(place, `${owner.name} may hold only fields with a plain name and a type; for a map, use Record`);
      return undefined;
    }
    const name = member.name.text;
    const optional = member.questionToken !== undefined;
    if (name in Object.prototype) this.#report(place, `a field cannot be named ${name}: every object inherits one`);
    if (member.modifiers?.length)
      this.#report(place, `${owner.name}.${name} cannot be readonly: generated code sets it`);

    const spell: ObjectType['spell'] = (namespaceOf) => {
      const indexed = `${owner.spell(namespaceOf)}[${JSON.stringify(name)}]`;
      return optional ? `NonNullable<${indexed}>` : indexed;
    };
    const declared = withCoreSchema(
      member,
      name,
      this.#values.read(member.type, { name: owner.name + pascalCase(name), spell, aliases }),
    );
    const { description, markers } = readDoc(member, 'a field', this.#report);
    const { column, selectable, scale, protobuf, default: ownDefault, ...rules } = markers;
    reportInapplicableRules(rules, declared.shape, place, this.#report);

    const typeRules = declared.shape.kind === 'object' ? declared.shape.type.rules : {};
    const typeDefault = optional ? { ...typeRules, ...declared.rules }.default : undefined;
    const value = { ...declared, rules: rulesOfUse(declared, rules) };
    const fallback = ownDefault === undefined ? typeDefault : ownDefault;
    return { name, place, optional, value, description, column, selectable, scale, protobuf, default: fallback };
  }
}
