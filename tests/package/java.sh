#!/usr/bin/env bash
# Builds the jars of two exports, and calls them with nothing else of Treadle left.
# shellcheck source=tests/package/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

treadle export "$here/../../apps/mcml/mcml.tdl" --to java -o mcml
treadle export "$here/consumer/shapes.tdl" --to java -o shapes --instance 'row_sums<i32>' \
  --instance 'row_sums<u32>' --instance 'row_sums<f64>' --instance 'power<count=2>' \
  --instance 'least<f32>'
for name in mcml shapes; do
  cmake -S "$name" -B "$name/build" >/dev/null
  cmake --build "$name/build" --parallel "$(nproc)" >/dev/null
  mv "$name/build/$name.jar" .
done
cmake --build shapes/build --target shapes_javadoc >/dev/null
grep -q 'Moves them &#60;all&#62;' shapes/build/shapes-javadoc/shapes/Shapes.html
javac -Xlint:all -Werror -d linted shapes/*.java moved/lib*/cmake/treadle/java/*.java
rm -r moved mcml shapes

javac -Xlint:all -Werror -cp mcml.jar:shapes.jar -d . "$here/consumer/Exports.java"
# PoCL has handlers of its own for the length of its first build, which the check would report.
TREADLE_CXX=absent java -ea -Xcheck:jni -XX:+AllowUserSignalHandlers -cp .:mcml.jar:shapes.jar \
  Exports | tee printed
[[ $(wc -l <printed) == 1 ]]
