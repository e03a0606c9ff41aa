// The random life of one object: creates, updates, patches and applies, by several managers and through subresources.
import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../../../src/machinery/json.js';
import { applyMergePatch } from '../../../../src/machinery/patch/merge-patch.js';
import { Comparison, LATEST } from '../compare.js';
import { loosened } from './schemas.js';
import { placesIn, Values } from './values.js';

const [MERGE, JSON_PATCH, APPLY] = ['merge-patch+json', 'json-patch+json', 'apply-patch+yaml'].map(
  (type) => `application/${type}`,
);

export class History {
  /** This server's latest reply that showed the object. */
  object;
  #dice;
  #crd;
  #metadata;
  #comparison;
  #version;
  #isStale = false;

  constructor(dice, crd, { name, namespace }) {
    this.#dice = dice;
    this.#crd = crd;
    this.#metadata = { name, ...(crd.spec.scope === 'Namespaced' && { namespace }) };
    this.#comparison = new Comparison(crd.spec.group);
    this.#version = dice.pick(this.#served);
  }

  /** Sends the next request to both sides. */
  async step() {
    if (this.#dice.chance(0.1)) this.#version = this.#dice.pick(this.#alike);
    const isCurrent = !this.#isStale && this.object?.apiVersion === this.#type.apiVersion;
    return this.#send(this.object === undefined ? this.#create() : isCurrent ? this.#change() : { path: this.#path() });
  }

  read() {
    return this.#send({ path: this.#path() });
  }

  async #send(request) {
    const result = await this.#comparison.send(request);
    const { kind } = result.body;
    if (kind === this.#crd.spec.names.kind) [this.object, this.#isStale] = [result.body, false];
    else if (kind === 'Scale' && request.method) this.#isStale = true;
    return { request, ...result };
  }

  get #served() {
    return this.#crd.spec.versions.filter(({ served }) => served);
  }

  /** Between versions with other fields and no webhook, Kubernetes fails applies and clears managedFields. This server does not. */
  get #alike() {
    const fieldsOf = ({ schema }) => loosened(schema.openAPIV3Schema);
    return this.#served.filter((version) => isDeepStrictEqual(fieldsOf(version), fieldsOf(this.#version)));
  }

  get #type() {
    return { apiVersion: `${this.#crd.spec.group}/${this.#version.name}`, kind: this.#crd.spec.names.kind };
  }

  get #collection() {
    const { namespace } = this.#metadata;
    return `/apis/${this.#type.apiVersion}/${namespace ? `namespaces/${namespace}/` : ''}${this.#crd.spec.names.plural}`;
  }

  #path = (subresource = '') => `${this.#collection}/${this.#metadata.name}${subresource}`;

  #query(isApply = false) {
    const dice = this.#dice;
    const validation = dice.pick(['', '', '', '', '&fieldValidation=Strict', '&fieldValidation=Ignore']);
    return `?fieldManager=${dice.pick(['ann', 'bob'])}${validation}${isApply && dice.chance(0.5) ? '&force=true' : ''}`;
  }

  #values = () =>
    new Values(this.#dice, {
      faultRate: this.#dice.pick([0, 0, 0, 0.03, 0.15]),
      fill: this.#dice.pick([0.2, 0.5, 0.8]),
    });

  #whole() {
    const labels = this.#dice.chance(0.3) && { labels: { [this.#dice.pick(['a', 'b'])]: this.#dice.pick(['x', 'y']) } };
    return {
      ...this.#values().of(this.#version.schema.openAPIV3Schema),
      ...this.#type,
      metadata: { ...this.#metadata, ...labels },
    };
  }

  #create() {
    return this.#dice.chance(0.3) ? this.#apply('') : { path: this.#collection + this.#query(), body: this.#whole() };
  }

  #apply(subresource) {
    return { method: 'PATCH', type: APPLY, path: this.#path(subresource) + this.#query(true), body: this.#whole() };
  }

  #change() {
    const dice = this.#dice;
    const { status, scale } = this.#version.subresources ?? {};
    if (scale && dice.chance(0.15)) return this.#scale(scale);
    const subresource = status && dice.chance(0.3) ? '/status' : '';
    const path = this.#path(subresource) + this.#query();
    const { managedFields: _managed, uid: _uid, creationTimestamp: _time, ...metadata } = this.object.metadata;
    const put = (body) => ({
      method: 'PUT',
      path,
      body: { ...body, metadata: { ...metadata, resourceVersion: LATEST } },
    });
    const patch = (type, body) => ({ method: 'PATCH', type, path, body });
    return dice.pick([
      () => this.#apply(subresource),
      () => this.#apply(subresource),
      () => put(this.#whole()),
      () => put(applyMergePatch(structuredClone(this.object), this.#mergePatch())),
      () => patch(MERGE, this.#mergePatch()),
      () => patch(MERGE, { metadata: { labels: { c: dice.pick(['x', 'y', null]) } } }),
      () => patch(JSON_PATCH, this.#jsonPatch()),
      () => patch(JSON_PATCH, this.#jsonPatch()),
    ])();
  }

  #places = () => [...placesIn(this.#version.schema.openAPIV3Schema, this.object)];

  /** Changes or removes one field that no list holds. */
  #mergePatch() {
    const isField = ({ path }) => path.every((step) => !/^\d+$/.test(step));
    const place = this.#dice.pick(this.#places().filter(isField));
    if (place === undefined) return this.#whole();
    const value = this.#dice.chance(0.2) ? null : this.#values().of(place.schema, place.path.length);
    return place.path.reduceRight((inner, step) => ({ [step]: inner }), value);
  }

  #jsonPatch() {
    const place = this.#dice.pick(this.#places());
    if (place === undefined) return [];
    const path = place.path.map((step) => `/${step.replaceAll('/', '~1')}`).join('');
    const value = this.#values().of(place.schema, place.path.length);
    return [
      this.#dice.pick([
        { op: 'remove', path },
        { op: 'add', path, value },
        { op: 'add', path, value },
      ]),
    ];
  }

  /** Kubernetes fails an apply to a Scale, and garbles managedFields if the replicas are as they were. */
  #scale({ specReplicasPath }) {
    const dice = this.#dice;
    const replicas = dice.pick(
      [-1, 0, 1, 2, 3].filter((count) => count !== valueAt(this.object, specReplicasPath.split('.').slice(1))),
    );
    const body = { apiVersion: 'autoscaling/v1', kind: 'Scale', metadata: this.#metadata, spec: { replicas } };
    const path = this.#path('/scale') + this.#query();
    return dice.pick([
      { path },
      { method: 'PUT', path, body },
      { method: 'PATCH', type: MERGE, path, body: { spec: body.spec } },
    ]);
  }
}
