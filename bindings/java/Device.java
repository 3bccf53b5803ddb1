package treadle;

import java.util.List;

/** Where a module's methods run. A device stays open until the process ends. */
public final class Device {
  final byte[] name;
  final int threads;

  private Device(byte[] name, int threads) {
    this.name = name;
    this.threads = threads;
  }

  /**
   * Opens a device, which on a CPU has every core.
   *
   * @param name {@code auto}, {@code cpu}, {@code cuda[:N]} or {@code opencl[:N]}
   * @return the device
   * @throws TreadleException if it is not available
   */
  public static Device open(String name) {
    return open(name, 0);
  }

  /**
   * Opens a device.
   *
   * @param name as for {@link #open(String)}
   * @param threads for a CPU; 0 means one for each core
   * @return the device
   */
  public static Device open(String name, int threads) {
    return new Device(Native.open(Native.bytes(name), threads), threads);
  }

  /** {@return the names of the devices that can be opened} */
  public static List<String> available() {
    return Native.text(Native.devices()).lines().toList();
  }

  /** {@return the name of the device that was chosen, never {@code auto}} */
  @Override
  public String toString() {
    return Native.text(name);
  }
}
