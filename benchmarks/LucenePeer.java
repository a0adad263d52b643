import com.google.gson.Gson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.analysis.ar.ArabicAnalyzer;
import org.apache.lucene.document.Field.Store;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.QueryBuilder;

/** Lucene's ArabicAnalyzer and BM25, with the arguments and output of peers.py. */
public class LucenePeer {
  static final Gson JSON = new Gson();
  static final int PASSES = 5; // Only the last is printed; the others warm the JIT.

  static class Row {
    String _id, title = "", text;
  }

  public static void main(String[] arguments) throws IOException {
    try (Directory folder = FSDirectory.open(Path.of(arguments[2]))) {
      if (arguments[0].equals("build")) build(Path.of(arguments[1]), folder);
      else search(Path.of(arguments[1]), folder);
    }
  }

  static void build(Path corpus, Directory folder) throws IOException {
    var settings = new IndexWriterConfig(new ArabicAnalyzer()).setRAMBufferSizeMB(1024);
    try (var writer = new IndexWriter(folder, settings); var lines = Files.lines(corpus)) {
      lines.parallel().map(line -> JSON.fromJson(line, Row.class)).forEach(row -> {
        var text = new TextField("text", row.title + "\n" + row.text, Store.YES);
        try {
          writer.addDocument(List.of(new StringField("id", row._id, Store.YES), text));
        } catch (IOException error) {
          throw new UncheckedIOException(error);
        }
      });
    }
  }

  static void search(Path queries, Directory folder) throws IOException {
    var searcher = new IndexSearcher(DirectoryReader.open(folder));
    var parser = new QueryBuilder(new ArabicAnalyzer());
    for (int pass = 1; pass <= PASSES; pass++) {
      for (String line : Files.readAllLines(queries)) {
        String text = JSON.fromJson(line, Row.class).text;
        long started = System.nanoTime();
        var query = parser.createBooleanQuery("text", text);
        var best = searcher.search(query == null ? new MatchNoDocsQuery() : query, 10);
        double seconds = (System.nanoTime() - started) / 1e9;
        if (pass < PASSES) continue;
        var ids = new ArrayList<String>();
        for (var hit : best.scoreDocs) ids.add(searcher.doc(hit.doc).get("id"));
        System.out.println(JSON.toJson(List.of(seconds, ids)));
      }
    }
  }
}
