using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

namespace Trotter
{
    /// <summary>
    /// The pipes to the engine, moved off standard input and output, where the user's code, its child
    /// processes and Mono's crash reports would reach them.
    /// </summary>
    sealed unsafe class Pipes
    {
        const int DuplicateForThisProgram = 1030; // F_DUPFD_CLOEXEC
        const int Interrupted = 4; // EINTR

        [DllImport("libc")] static extern int fcntl(int descriptor, int command, int least);
        [DllImport("libc")] static extern int dup2(int from, int to);
        [DllImport("libc")] static extern int open(string path, int flags);
        [DllImport("libc", SetLastError = true)] static extern IntPtr read(int descriptor, byte* bytes, IntPtr size);
        [DllImport("libc", SetLastError = true)] static extern IntPtr write(int descriptor, byte* bytes, IntPtr size);

        readonly int requests = fcntl(0, DuplicateForThisProgram, 0), replies = fcntl(1, DuplicateForThisProgram, 0);

        public Pipes()
        {
            dup2(open("/dev/null", 0), 0);
            dup2(2, 1);
            Console.SetError(new StreamWriter(Console.OpenStandardError(), new UTF8Encoding(false)) { AutoFlush = true });
            Console.SetOut(Console.Error);
        }

        /// <summary>Both return false once the engine has closed its end.</summary>
        public bool Read(byte[] bytes, int size) => Move(bytes, size, true);
        public bool Write(byte[] bytes, int size) => Move(bytes, size, false);

        bool Move(byte[] bytes, int size, bool reads)
        {
            fixed (byte* start = bytes)
                for (int done = 0, moved; done < size; done += Math.Max(moved, 0))
                {
                    var left = (IntPtr)(size - done);
                    moved = (int)(reads ? read(requests, start + done, left) : write(replies, start + done, left));
                    if (moved == 0 || (moved < 0 && Marshal.GetLastWin32Error() != Interrupted))
                        return false;
                }
            return true;
        }
    }
}
