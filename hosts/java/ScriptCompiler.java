package trotter;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import javax.lang.model.element.Modifier;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles Script.java, in the working directory. The classes of the user's blocks are members of
 * Script, so they are made static; and serializable, since an aggregate's object may hold any.
 */
final class ScriptCompiler {
    private static final Path FILE = Path.of("Script.java");

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final DiagnosticCollector<JavaFileObject> messages = new DiagnosticCollector<>();
    private final TreeMap<Integer, String> insertions = new TreeMap<>();
    private final StringBuilder source = new StringBuilder(Files.readString(FILE));
    private final CompilationUnitTree unit;
    private final SourcePositions positions;

    private ScriptCompiler() throws IOException {
        JavacTask task = task();
        unit = task.parse().iterator().next();
        positions = Trees.instance(task).getSourcePositions();
    }

    private JavacTask task() {
        var files = compiler.getStandardFileManager(null, null, null);
        List<String> options = List.of("-d", ".", "-proc:none");
        return (JavacTask) compiler.getTask(null, files, messages, options, null, files.getJavaFileObjects(FILE));
    }

    private void adaptMembers(Tree outer, boolean isScript) {
        for (Tree member : outer instanceof ClassTree type ? type.getMembers() : List.<Tree>of()) {
            if (member.getKind() == Tree.Kind.CLASS || member.getKind() == Tree.Kind.RECORD) {
                adapt((ClassTree) member, isScript);
            }
            adaptMembers(member, false);
        }
    }

    private void adapt(ClassTree type, boolean isOutermost) {
        int start = (int) positions.getStartPosition(unit, type);
        if (isOutermost && !type.getModifiers().getFlags().contains(Modifier.STATIC)) {
            insertions.put(start, "static ");
        }
        List<? extends Tree> interfaces = type.getImplementsClause();
        if (interfaces.isEmpty() && type.getPermitsClause().isEmpty()) {
            int afterModifiers = Math.max(start, (int) positions.getEndPosition(unit, type.getModifiers()));
            insertions.put(source.indexOf("{", afterModifiers), " implements java.io.Serializable ");
        } else if (!interfaces.isEmpty() && !interfaces.toString().contains("Serializable")) {
            insertions.put((int) positions.getStartPosition(unit, interfaces.get(0)), "java.io.Serializable, ");
        }
    }

    private void exitIfFailed() {
        for (Diagnostic<? extends JavaFileObject> each : messages.getDiagnostics()) {
            if (each.getKind() == Diagnostic.Kind.ERROR) {
                String text = each.getMessage(Locale.ROOT).replaceAll("\\n\\s*", "; ").replaceAll(" +", " ");
                System.out.println(FILE + ":" + each.getLineNumber() + ": error: " + text);
                System.exit(1);
            }
        }
    }

    private void compile() throws IOException {
        exitIfFailed();
        unit.getTypeDecls().forEach(type -> adaptMembers(type, true));
        insertions.descendingMap().forEach(source::insert);
        Files.writeString(FILE, source);
        task().call();
        exitIfFailed();
    }

    public static void main(String[] arguments) throws IOException {
        new ScriptCompiler().compile();
    }
}
