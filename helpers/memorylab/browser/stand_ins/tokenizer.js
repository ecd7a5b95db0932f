// Hugging Face's tokenizer. It always reads a special token as one, so they are kept from it and left to tokenizers.py.

export default function (FS, library, path, markers) {
  const module = { exports: {} };
  new Function("module", library)(module); // eslint-disable-line no-new-func -- the library, as the site ships it
  const described = JSON.parse(new TextDecoder().decode(FS.readFile(path)));
  const isSpecial = (token) => token.special || JSON.parse(markers).includes(token.content);
  const added_tokens = described.added_tokens.filter((token) => !isSpecial(token));
  const tokenizer = new module.exports.Tokenizer({ ...described, added_tokens }, { clean_up_tokenization_spaces: false });
  return {
    special: JSON.stringify(described.added_tokens.filter(isSpecial)),
    encode: (text) => JSON.stringify(tokenizer.encode(text).ids),
    decode: (ids) => tokenizer.decode(JSON.parse(ids)),
  };
}
