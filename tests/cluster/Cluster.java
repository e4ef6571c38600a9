import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * Runs HDFS on loopback until standard input ends. The arguments are a folder for its data and
 * properties as KEY=VALUE. Once it is ready, the folder has conf/ for HADOOP_CONF_DIR, and it prints
 * a line. With the property yarn=true, YARN runs too, with two node managers.
 */
public final class Cluster {
    public static void main(String[] arguments) throws IOException {
        PrintStream output = System.out;
        System.setOut(System.err); // Nobody reads the output after its one line, so no log may fill it.
        Path folder = Path.of(arguments[0]);
        Configuration settings = new HdfsConfiguration();
        for (int i = 1; i < arguments.length; i++) {
            String[] property = arguments[i].split("=", 2);
            settings.set(property[0], property[1]);
        }
        try (MiniDFSCluster hdfs =
                new MiniDFSCluster.Builder(settings, folder.resolve("data").toFile()).build()) {
            hdfs.waitActive();
            hdfs.getFileSystem()
                    .setPermission(new org.apache.hadoop.fs.Path("/"), new FsPermission("777"));
            Path conf = Files.createDirectories(folder.resolve("conf"));
            write(conf.resolve("core-site.xml"), Map.of("fs.defaultFS", hdfs.getURI().toString()));
            write(conf.resolve("hdfs-site.xml"), Map.of("dfs.replication", "1",
                    "dfs.namenode.http-address",
                    "127.0.0.1:" + hdfs.getNameNode().getHttpAddress().getPort()));
            if (settings.getBoolean("yarn", false)) {
                startYarn(settings, conf);
            }
            output.println("ready");
            System.in.readAllBytes();
            Runtime.getRuntime().halt(0); // An orderly end takes seconds, and the data is not kept.
        }
    }

    private static void startYarn(Configuration settings, Path conf) throws IOException {
        MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", 2);
        yarn.init(settings);
        yarn.start();
        Map<String, String> properties = new HashMap<>(yarn.getConfig().getValByRegex("^(yarn|mapreduce)\\."));
        Configuration usual = new org.apache.hadoop.mapred.JobConf();
        properties.entrySet().removeIf(each -> each.getValue().equals(usual.get(each.getKey())));
        write(conf.resolve("yarn-site.xml"), properties);
        write(conf.resolve("mapred-site.xml"), properties);
    }

    private static void write(Path file, Map<String, String> properties) throws IOException {
        Configuration settings = new Configuration(false);
        properties.forEach(settings::set);
        try (OutputStream out = Files.newOutputStream(file)) {
            settings.writeXml(out);
        }
    }
}
