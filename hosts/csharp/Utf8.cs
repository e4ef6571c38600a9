using System;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

namespace Trotter
{
    /// <summary>A byte that is not UTF-8 passes through as a lone surrogate, U+DC80 to U+DCFF.</summary>
    static class Utf8
    {
        static readonly Encoding Strict = new UTF8Encoding(false, true);

        public static string Decode(byte[] bytes, int start, int size)
        {
            try
            {
                return Strict.GetString(bytes, start, size);
            }
            catch (DecoderFallbackException)
            {
                var text = new StringBuilder();
                for (int at = start, end = start + size; at < end;)
                {
                    int width = Math.Min(end - at, bytes[at] < 0x80 ? 1 : bytes[at] < 0xE0 ? 2 : bytes[at] < 0xF0 ? 3 : 4);
                    string letter = Encoding.UTF8.GetString(bytes, at, width);
                    bool isWhole = Encoding.UTF8.GetBytes(letter).SequenceEqual(new ArraySegment<byte>(bytes, at, width));
                    text.Append(isWhole ? letter : ((char)(0xDC00 + bytes[at])).ToString());
                    at += isWhole ? width : 1;
                }
                return text.ToString();
            }
        }

        public static byte[] Encode(string text)
        {
            try
            {
                return Strict.GetBytes(text);
            }
            catch (EncoderFallbackException)
            {
                return Regex.Split(text, @"(?<![\uD800-\uDBFF])([\uDC80-\uDCFF])")
                    .SelectMany((piece, i) => i % 2 == 0 ? Encoding.UTF8.GetBytes(piece) : new[] { (byte)piece[0] })
                    .ToArray();
            }
        }
    }
}
