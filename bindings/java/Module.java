package treadle;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The native code of one export. It is for the generated class alone. */
public final class Module {
  private final Map<String, Long> functions = new ConcurrentHashMap<>();
  private long code;

  private Module() {}

  public static Module load(Class<?> owner, String name) {
    Module module = new Module();
    Native.unpack(
        owner,
        name + ".code.so",
        path -> module.code = Native.code(Native.bytes(path), Native.bytes(name)));
    return module;
  }

  public Call call(String label) {
    return new Call(functions.computeIfAbsent(label, key -> Native.function(code, Native.bytes(key))));
  }
}
