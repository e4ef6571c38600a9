// Reads requests and writes replies, with each column as an array of JavaScript's values.
'use strict';

const { isUtf8 } = require('node:buffer');

/** The offset that a Date came with, in seconds. */
const offsets = new WeakMap();

/** A byte that is not UTF-8 passes through as a lone surrogate, U+DC80 to U+DCFF. */
function decode(bytes) {
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  for (let at = 0; at < bytes.length;) {
    const first = bytes[at];
    const letter = bytes.subarray(at, at + (first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4));
    text += isUtf8(letter) ? letter.toString() : String.fromCharCode(0xdc00 + first);
    at += isUtf8(letter) ? letter.length : 1;
  }
  return text;
}

function encode(text) {
  const pieces = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(pieces.map((piece, i) => Buffer.from(piece, i % 2 ? 'latin1' : 'utf8')));
}

function times(count, make) {
  const values = new Array(count);
  for (let i = 0; i < count; i++) values[i] = make(i);
  return values;
}

/** A BigInt only where a number would lose digits. */
const narrowed = (big) => (Number.isSafeInteger(Number(big)) ? Number(big) : big);

class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  take(size) {
    return this.bytes.subarray(this.at, (this.at += size));
  }

  number() {
    return this.take(4).readUInt32LE();
  }

  text() {
    return decode(this.take(this.number()));
  }

  block(Kind, count, convert = (value) => value) {
    const values = new Kind(new Uint8Array(this.take(count * Kind.BYTES_PER_ELEMENT)).buffer);
    return times(count, (i) => convert(values[i]));
  }

  /** The rest of a `T` column. */
  fields() {
    const names = [];
    const columns = times(this.number(), (i) => {
      names.push(this.text() || i);
      return this.column();
    });
    return { names, columns };
  }

  callArguments() {
    this.take(1);
    return { count: this.number(), columns: this.fields().columns };
  }

  column() {
    const tag = this.take(1).toString();
    const count = this.number();
    switch (tag) {
      case 'n': return times(count, () => null);
      case 'b': return this.block(Uint8Array, count, Boolean);
      case 'i': return this.block(Int32Array, count);
      case 'l': return this.block(BigInt64Array, count, narrowed);
      case 'f': return this.block(Float32Array, count);
      case 'd': return this.block(Float64Array, count);
      case 't': return this.dates(count);
      case 'x': return this.mixed(count);
      case 'T': return this.tuples(count);
      case 'O': case 'B': case 'M': return this.lists(tag, count);
      case 'I': return this.texts(tag, count).map(BigInt);
      default: return this.texts(tag, count);
    }
  }

  texts(tag, count) {
    const all = new Reader(this.take(this.number()));
    const sizes = this.block(Uint32Array, this.number());
    const texts = tag === 'y' ? null : decode(all.bytes).split('\0');
    if (texts?.length === count + 1) return texts.slice(0, count);
    return sizes.map((size) => (tag === 'y' ? Buffer.from : decode)(all.take(size + 1).subarray(0, size)));
  }

  dates(count) {
    const dates = this.block(BigInt64Array, count, (millis) => new Date(Number(millis)));
    this.block(Int32Array, count).forEach((offset, i) => offsets.set(dates[i], offset));
    return dates;
  }

  mixed(count) {
    const which = this.take(count);
    const parts = times(this.number(), () => this.column().reverse());
    return times(count, (i) => parts[which[i]].pop());
  }

  tuples(count) {
    const { names, columns } = this.fields();
    return times(count, (row) => {
      const tuple = {};
      for (let i = 0; i < names.length; i++) tuple[names[i]] = columns[i][row];
      return tuple;
    });
  }

  lists(tag, count) {
    const sizes = this.block(Uint32Array, count);
    const keys = tag === 'M' ? this.column() : null;
    const items = keys ? this.column().map((value, i) => [keys[i], value]) : this.column();
    let at = 0;
    const lists = sizes.map((size) => items.slice(at, (at += size)));
    return keys ? lists.map(Object.fromEntries) : lists;
  }
}

/** A copy of a list, a map, or a description of what Pig has no type for. */
class Copy {
  constructor(tag, ...sides) {
    this.tag = tag;
    this.sides = sides;
  }
}

/** Taken at once, since a result may be lazy, or changed by the next call. */
function snapshot(value, depth = 0) {
  if (typeof value === 'function' || typeof value === 'symbol') return new Copy('?', `a ${typeof value}`);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > 100) throw new RangeError('the result is nested more than 100 deep');
  if (value instanceof Uint8Array) return Buffer.from(value);
  if (value instanceof Date) {
    const offset = offsets.get(value) ?? -60 * value.getTimezoneOffset();
    return Number.isNaN(+value) ? new Copy('?', 'an invalid Date') : new Copy('t', BigInt(+value), offset);
  }
  if (typeof value.valueOf?.() !== 'object' && value.valueOf) return value.valueOf();
  const copy = (items) => Array.from(items, (item) => snapshot(item, depth + 1));
  if (value instanceof Map) return new Copy('M', copy(value.keys()), copy(value.values()));
  if (Symbol.iterator in value) return new Copy('B', copy(value));
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return kind === 'Object' ? new Copy('M', Object.keys(value), copy(Object.values(value))) : new Copy('?', `a ${kind}`);
}

function tagOf(value) {
  switch (typeof value) {
    case 'number': return 'd';
    case 'string': return 's';
    case 'boolean': return 'b';
    case 'bigint': return BigInt.asIntN(64, value) === value ? 'l' : 'I';
    default: return value instanceof Copy ? value.tag : value ? 'y' : 'n';
  }
}

class Writer {
  constructor(status) {
    this.chunks = [];
    this.numbers(status);
  }

  message() {
    const head = Buffer.from('TROT....');
    head.writeUInt32LE(this.chunks.reduce((size, chunk) => size + chunk.length, 0), 4);
    return Buffer.concat([head, ...this.chunks]);
  }

  block(Kind, values) {
    this.chunks.push(Buffer.from(new Kind(values).buffer));
  }

  numbers(...values) {
    this.block(Int32Array, values);
  }

  sized(bytes) {
    this.numbers(bytes.length);
    this.chunks.push(bytes);
  }

  text(text) {
    this.sized(encode(text));
  }

  head(tag, count) {
    this.chunks.push(Buffer.from(tag));
    this.numbers(count);
  }

  column(values) {
    const tags = values.map(tagOf);
    const kinds = tags.every((tag) => tag === tags[0]) ? [tags[0] ?? 'n'] : [...new Set(tags)];
    if (kinds.length === 1) {
      this.part(kinds[0], values);
      return;
    }
    this.head('x', values.length);
    this.block(Uint8Array, tags.map((tag) => kinds.indexOf(tag)));
    this.numbers(kinds.length);
    for (const kind of kinds) this.part(kind, values.filter((_, i) => tags[i] === kind));
  }

  part(tag, values) {
    const side = (index) => values.map((copy) => copy.sides[index]);
    this.head(tag, values.length);
    switch (tag) {
      case 'b': this.block(Uint8Array, values); break;
      case 'l': this.block(BigInt64Array, values); break;
      case 'd': this.block(Float64Array, values); break;
      case 's': this.texts(values); break;
      case 'I': this.texts(values.map(String)); break;
      case '?': this.texts(side(0)); break;
      case 'y': this.blobs(values); break;
      case 't':
        this.block(BigInt64Array, side(0));
        this.block(Int32Array, side(1));
        break;
      case 'B': case 'M':
        this.block(Uint32Array, side(0).map((items) => items.length));
        values[0].sides.forEach((_, index) => this.column(side(index).flat()));
        break;
      default:
    }
  }

  texts(texts) {
    if (texts.some((text) => text.includes('\0'))) {
      this.blobs(texts.map(encode));
    } else {
      this.text(`${texts.join('\0')}\0`);
      this.numbers(0);
    }
  }

  blobs(blobs) {
    const zero = Buffer.alloc(1);
    this.sized(Buffer.concat(blobs.flatMap((blob) => [blob, zero])));
    this.numbers(blobs.length);
    this.block(Uint32Array, blobs.map((blob) => blob.length));
  }
}

module.exports = { Reader, Writer, snapshot };
