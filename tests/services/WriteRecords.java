import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Arguments: a log, a folder's URL, and codecs. Writes a record-compressed file for each codec. */
class WriteRecords {
  public static void main(String[] args) throws Exception {
    var settings = new Configuration();
    for (int i = 2; i < args.length; i++) {
      var codec = new CompressionCodecFactory(settings).getCodecByName(args[i]);
      try (var writer =
          SequenceFile.createWriter(
              settings,
              Writer.file(new Path(args[1], "records-" + args[i] + "/part")),
              Writer.keyClass(LongWritable.class),
              Writer.valueClass(BytesWritable.class),
              Writer.compression(CompressionType.RECORD, codec))) {
        for (var line : Files.readAllLines(java.nio.file.Path.of(args[0]))) {
          writer.append(new LongWritable(0), new BytesWritable(line.getBytes("UTF-8")));
        }
      }
    }
  }
}
