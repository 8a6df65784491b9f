/** `derive`, worked out once for each object and forgotten with it. */
export function remembered<Key extends object, Value>(derive: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => {
    const result = results.get(key) ?? derive(key);
    results.set(key, result);
    return result;
  };
}
