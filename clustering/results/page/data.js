// Unpacks what Python wrote. An item is a shown glyph, or a set of glyphs that are not shown.

const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

async function unpack([type, base64]) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new ARRAYS[type](await new Response(stream).arrayBuffer());
}

async function loadResult() {
  const read = (id) => JSON.parse(document.getElementById(id).textContent);
  const result = { ...read("texts"), ...read("notes") };
  await Promise.all(
    Object.entries(read("columns")).map(async ([name, packed]) => {
      result[name] = await unpack(packed);
    }),
  );
  result.files = new TextDecoder().decode(result.files).split("\n");
  result.shownCount = result.width.length;
  return result;
}
