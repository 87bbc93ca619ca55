import { expect, test } from 'vitest';
import * as fields from './fields';

const field = (key, more) => ({ key, label: '', type: 'text', options: [], ...more });
const values = (options) => options.map((option) => option.value);

test('a required field is missing while blank, whatever its key', () => {
  const schema = ['a', 'b', 'constructor'].map((key) => field(key, { required: true }));
  const missing = fields.missingFields([...schema, field('optional')], { a: 'x', b: '  ' });
  expect(missing.map(fields.fieldLabel)).toEqual(['b', 'constructor']);
});

test('keys outside the schema become text fields', () => {
  const outside = fields.fieldsOutside([field('a')], { a: '1', jira: 'PAY-2' });
  expect(outside).toMatchObject([{ key: 'jira', label: 'jira', type: 'text', required: false }]);
});

test('only an optional select can be cleared', () => {
  const select = field('size', { type: 'select', options: ['s', 'm'] });
  expect(values(fields.fieldOptions(select, 'm'))).toEqual(['', 's', 'm']);
  expect(values(fields.fieldOptions({ ...select, required: true }, ''))).toEqual(['s', 'm']);
});

test('a value that is no longer offered is shown but cannot be chosen', () => {
  expect(fields.statusOptions([{ key: 'open', label: 'Open' }], 'review')).toEqual([
    { value: 'open', label: 'Open' },
    { value: 'review', label: 'review', hint: 'not a column', disabled: true },
  ]);
});

test('the caller comes first, and an unknown user only where already assigned', () => {
  const other = { id: 'o', name: 'Other', known: true, is_me: false };
  const me = { id: 'm', name: 'Me', known: true, is_me: true };
  const unknown = { id: 'u', name: 'unknown user', known: false, is_me: false };
  expect(values(fields.assigneeOptions([other, me, unknown], null))).toEqual(['', 'm', 'o']);
  expect(values(fields.assigneeOptions([other, me], unknown))).toEqual(['', 'm', 'o', 'u']);
});
