using System;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

namespace Trotter
{
    /// <summary>A byte that is not UTF-8 passes through as a lone surrogate, U+DC80 to U+DCFF.</summary>
    static class Utf8
    {
        const ulong NotAscii = 0xFF80FF80FF80FF80;
        static readonly Encoding Strict = new UTF8Encoding(false, true);

        // On Mono, Encoding costs more than most functions do, so ASCII goes around it, four letters at
        // a time. The last step overlaps the one before it, and so stays within both texts.

        public static unsafe string Decode(byte[] bytes, int start, int size)
        {
            string text = new string('\0', size);
            ulong seen = 0;
            fixed (char* to = text)
            fixed (byte* all = bytes)
            {
                byte* from = all + start;
                for (int at = 0, last = size - 4; at < size; at += 4)
                {
                    if (last < 0)
                    {
                        for (; at < size; at++)
                            seen |= to[at] = (char)from[at];
                        break;
                    }
                    at = at < last ? at : last;
                    ulong four = *(uint*)(from + at);
                    four = (four | four << 16) & 0x0000FFFF0000FFFF;
                    seen |= *(ulong*)(to + at) = (four | four << 8) & 0x00FF00FF00FF00FF;
                }
            }
            return (seen & NotAscii) == 0 ? text : DecodeAny(bytes, start, size);
        }

        /// <summary>There must be room for three bytes a letter. Returns the size.</summary>
        public static unsafe int Encode(string text, byte[] bytes, int start)
        {
            int size = text.Length;
            ulong seen = 0;
            fixed (char* from = text)
            fixed (byte* all = bytes)
            {
                byte* to = all + start;
                for (int at = 0, last = size - 4; at < size; at += 4)
                {
                    if (last < 0)
                    {
                        for (; at < size; seen |= from[at++])
                            to[at] = (byte)from[at];
                        break;
                    }
                    at = at < last ? at : last;
                    ulong four = *(ulong*)(from + at);
                    seen |= four;
                    four = (four | four >> 8) & 0x0000FFFF0000FFFF;
                    *(uint*)(to + at) = (uint)(four | four >> 16);
                }
            }
            if ((seen & NotAscii) == 0)
                return size;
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
