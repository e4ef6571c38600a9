// Turns each row of a key and several values into one row for each value: key, label, value.
// The argument lists the labels, between commas. Empty values, which are nulls, give no row.
using System;
using System.IO;
using System.Text;

static class Unpivot
{
    static int Main(string[] arguments)
    {
        if (arguments.Length != 1)
        {
            Console.Error.WriteLine("usage: Unpivot.exe LABEL,LABEL,...");
            return 2;
        }
        string[] labels = arguments[0].Split(',');

        // The console's own writer flushes every line, and its encoding follows the locale.
        var utf8 = new UTF8Encoding(encoderShouldEmitUTF8Identifier: false);
        using (var input = new StreamReader(Console.OpenStandardInput(), utf8))
        using (var output = new StreamWriter(Console.OpenStandardOutput(), utf8))
        {
            for (string line; (line = input.ReadLine()) != null;)
            {
                string[] fields = line.Split('\t');
                if (fields.Length != labels.Length + 1)
                {
                    Console.Error.WriteLine("{0} labels do not fit the row: {1}", labels.Length, line);
                    return 1;
                }
                for (int i = 0; i < labels.Length; i++)
                    if (fields[i + 1] != "")
                        output.WriteLine("{0}\t{1}\t{2}", fields[0], labels[i], fields[i + 1]);
            }
        }
        return 0;
    }
}
