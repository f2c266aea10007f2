import java.util.List;
import org.apache.skywalking.apm.agent.core.meter.Histogram;
import org.apache.skywalking.apm.agent.core.meter.MeterFactory;

/** Sets one meter of each kind, collects garbage three times, and idles. */
public class Busy {
    public static void main(String[] args) throws Exception {
        MeterFactory.counter("orders_placed").tag("channel", "网站").build().increment(7);
        MeterFactory.gauge("queue_length", () -> 2.5).build();
        Histogram histogram = MeterFactory.histogram("order_size").steps(List.of(10.0, 100.0)).build();
        for (double size : new double[] {1, 20, 30, 500}) {
            histogram.addValue(size);
        }
        for (int i = 0; i < 3; i++) {
            System.gc();
        }
        Thread.currentThread().join();
    }
}
