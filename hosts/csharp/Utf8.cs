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

        /// <summary>On Mono, Encoding costs more than most functions do, so ASCII goes around it.</summary>
        public static unsafe string Decode(byte[] bytes, int start, int size)
        {
            string text = new string('\0', size);
            int seen = 0;
            fixed (char* letters = text)
            fixed (byte* all = bytes)
            {
                char* to = letters;
                for (byte* from = all + start, end = from + size; from < end; from++)
                    seen |= *to++ = (char)*from;
            }
            return seen < 0x80 ? text : DecodeAny(bytes, start, size);
        }

        /// <summary>There must be room for three bytes a letter. Returns the size.</summary>
        public static unsafe int Encode(string text, byte[] bytes, int start)
        {
            int seen = 0;
            fixed (char* letters = text)
            fixed (byte* all = bytes)
            {
                byte* to = all + start;
                for (char* from = letters, end = from + text.Length; from < end; seen |= *from++)
                    *to++ = (byte)*from;
            }
            if (seen < 0x80)
                return text.Length;
            byte[] encoded = Encode(text);
            encoded.CopyTo(bytes, start);
            return encoded.Length;
        }

        static string DecodeAny(byte[] bytes, int start, int size)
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
