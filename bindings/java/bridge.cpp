// The native methods of treadle.Native. Java lets in one thread at a time.
#include <dlfcn.h>
#include <jni.h>

#include <cstring>
#include <treadle/exported.hpp>
#include <utility>

namespace {

using namespace treadle;

/// Java's class fixes the elements' type. Here they have only a size, until a call takes them.
struct Handle {
  Value value;
  bool is_read_only = false;
};

template <class T>
T* pointer(jlong bits) {
  return reinterpret_cast<T*>(bits);
}

jlong bits_of(const void* address) { return reinterpret_cast<jlong>(address); }

std::string text_of(JNIEnv* java, jbyteArray bytes) {
  std::string text(java->GetArrayLength(bytes), 0);
  java->GetByteArrayRegion(bytes, 0, static_cast<jsize>(text.size()),
                           reinterpret_cast<jbyte*>(text.data()));
  return text;
}

std::vector<jlong> longs_of(JNIEnv* java, jlongArray array) {
  std::vector<jlong> longs(java->GetArrayLength(array));
  java->GetLongArrayRegion(array, 0, static_cast<jsize>(longs.size()), longs.data());
  return longs;
}

jbyteArray to_java(JNIEnv* java, const std::string& text) {
  const auto size = static_cast<jsize>(text.size());
  jbyteArray bytes = java->NewByteArray(size);
  if (bytes != nullptr)
    java->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  return bytes;
}

jlongArray to_java(JNIEnv* java, const std::vector<jlong>& longs) {
  const auto size = static_cast<jsize>(longs.size());
  jlongArray array = java->NewLongArray(size);
  if (array != nullptr) java->SetLongArrayRegion(array, 0, size, longs.data());
  return array;
}

/// No C++ exception may reach the JVM.
template <class Action>
auto guarded(JNIEnv* java, const Action& action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    java->ThrowNew(java->FindClass("java/lang/OutOfMemoryError"), "native memory");
  } catch (const std::exception& error) {
    jclass type = java->FindClass("treadle/TreadleException");
    java->Throw(static_cast<jthrowable>(java->NewObject(
        type, java->GetMethodID(type, "<init>", "([B)V"), to_java(java, error.what()))));
  }
  return decltype(action())();
}

Type type_of(JNIEnv* java, jint element_bytes, jlongArray shape) {
  const Scalar scalar = element_bytes == 1   ? Scalar::i8
                        : element_bytes == 2 ? Scalar::i16
                        : element_bytes == 4 ? Scalar::i32
                                             : Scalar::i64;
  if (java->GetArrayLength(shape) == 0) throw Error("an array needs at least one axis");
  return Type::of(scalar, longs_of(java, shape));
}

void require_writable(const Handle& handle) {
  if (handle.is_read_only) throw Error("the array cannot change, as its buffer is read-only");
}

Value viewed_as(const Type& type, const Value& array) {
  Shape shape = array.parts().shape();
  // An empty Java array has no row to show the extents of its later axes.
  Shape wanted = type.shape;
  if (type.is_complex()) wanted.push_back(2);
  const std::size_t empty = std::find(shape.begin(), shape.end(), 0) - shape.begin();
  for (std::size_t axis = empty + 1; axis < std::min(shape.size(), wanted.size()); ++axis) {
    if (shape[axis] == 0 && wanted[axis] != any_size) shape[axis] = wanted[axis];
  }
  const Value parts(type.scalar, shape, array.buffer());
  return type.is_complex() ? Value::complex(parts) : parts;
}

std::vector<exported::Function::Argument> arguments_of(const exported::Function& function,
                                                       const std::vector<jlong>& bits) {
  std::vector<exported::Function::Argument> arguments;
  std::size_t next = 0;
  for (const auto& [type, is_inout] : function.leaves()) {
    if (!type.is_array()) {
      Value number = Value::zeros_of(type);
      auto* bytes = static_cast<char*>(number.mutable_bytes());
      const std::size_t size = size_of(type.scalar);
      std::memcpy(bytes, &bits.at(next++), size);
      if (type.is_complex()) std::memcpy(bytes + size, &bits.at(next++), size);
      arguments.emplace_back(std::move(number));
    } else if (Handle& handle = *pointer<Handle>(bits.at(next++)); is_inout) {
      require_writable(handle);
      handle.value = viewed_as(type, handle.value);
      arguments.emplace_back(&handle.value);
    } else {
      arguments.emplace_back(viewed_as(type, handle.value));
    }
  }
  return arguments;
}

std::vector<jlong> bits_of(const std::vector<Value>& results) {
  std::vector<jlong> bits;
  for (const Value& result : results) {
    if (!result.shape().empty()) {
      bits.push_back(bits_of(new Handle{result}));
      continue;
    }
    const std::size_t size = size_of(result.scalar());
    for (std::size_t part = 0; part < result.parts().count(); ++part)
      std::memcpy(&bits.emplace_back(), static_cast<const char*>(result.bytes()) + part * size,
                  size);
  }
  return bits;
}

}  // namespace

extern "C" {

JNIEXPORT jbyteArray Java_treadle_Native_devices(JNIEnv* java, jclass) {
  return guarded(java, [&] {
    std::string lines;
    for (const DeviceListing& device : Device::list()) {
      if (device.available && device.name != "ref") lines += device.name + '\n';
    }
    return to_java(java, lines);
  });
}

JNIEXPORT jbyteArray Java_treadle_Native_open(JNIEnv* java, jclass, jbyteArray name, jint threads) {
  return guarded(java,
                 [&] { return to_java(java, Device::open(text_of(java, name), threads).name()); });
}

JNIEXPORT jlong Java_treadle_Native_code(JNIEnv* java, jclass, jbyteArray path, jbyteArray module) {
  return guarded(java, [&] {
    void* library = dlopen(text_of(java, path).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Error(dlerror());
    const void* code = dlsym(library, ("treadle_code_" + text_of(java, module)).c_str());
    if (code == nullptr) throw Error(dlerror());
    return bits_of(code);
  });
}

JNIEXPORT jlong Java_treadle_Native_function(JNIEnv* java, jclass, jlong code, jbyteArray label) {
  return guarded(java, [&] {
    return bits_of(
        new exported::Function(pointer<const TreadleCode* const>(code), text_of(java, label)));
  });
}

JNIEXPORT jlongArray Java_treadle_Native_call(JNIEnv* java, jclass, jlong handle, jbyteArray device,
                                              jint threads, jlongArray leaves) {
  return guarded(java, [&] {
    const auto& function = *pointer<exported::Function>(handle);
    return to_java(java, bits_of(function.call(arguments_of(function, longs_of(java, leaves)),
                                               Device::open(text_of(java, device), threads), {})));
  });
}

JNIEXPORT jlong Java_treadle_Native_zeros(JNIEnv* java, jclass, jint element_bytes,
                                          jlongArray shape) {
  return guarded(java, [&] {
    return bits_of(new Handle{Value::zeros_of(type_of(java, element_bytes, shape))});
  });
}

JNIEXPORT jlong Java_treadle_Native_borrow(JNIEnv* java, jclass, jint element_bytes,
                                           jlongArray shape, jobject buffer, jlong first_byte,
                                           jboolean is_read_only) {
  return guarded(java, [&] {
    JavaVM* machine = nullptr;
    java->GetJavaVM(&machine);
    const std::shared_ptr<void> lender(java->NewGlobalRef(buffer), [machine](jobject held) {
      // Only the native methods drop arrays, so this is a Java thread.
      JNIEnv* current = nullptr;
      machine->GetEnv(reinterpret_cast<void**>(&current), JNI_VERSION_10);
      current->DeleteGlobalRef(held);
    });
    char* elements = static_cast<char*>(java->GetDirectBufferAddress(buffer)) + first_byte;
    return bits_of(new Handle{Value::borrow(type_of(java, element_bytes, shape), elements, lender),
                              is_read_only != 0});
  });
}

JNIEXPORT jlongArray Java_treadle_Native_shape(JNIEnv* java, jclass, jlong array) {
  return guarded(java,
                 [&] { return to_java(java, pointer<Handle>(array)->value.parts().shape()); });
}

JNIEXPORT void Java_treadle_Native_copy(JNIEnv* java, jclass, jlong array, jlong first_byte,
                                        jarray row, jlong bytes, jboolean into_array) {
  guarded(java, [&] {
    Handle& handle = *pointer<Handle>(array);
    if (into_array != 0) require_writable(handle);
    if (bytes == 0) return;
    // Any transfer from the device comes first, since the collector waits while a row is held.
    void* target = into_array != 0 ? handle.value.mutable_bytes() : nullptr;
    const void* source = handle.value.bytes();
    void* held = java->GetPrimitiveArrayCritical(row, nullptr);
    if (held == nullptr) return;
    if (target != nullptr) {
      std::memcpy(static_cast<char*>(target) + first_byte, held, bytes);
    } else {
      std::memcpy(held, static_cast<const char*>(source) + first_byte, bytes);
    }
    java->ReleasePrimitiveArrayCritical(row, held, target != nullptr ? JNI_ABORT : 0);
  });
}

JNIEXPORT void Java_treadle_Native_free(JNIEnv*, jclass, jlong array) {
  delete pointer<Handle>(array);
}
}
