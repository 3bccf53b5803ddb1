% GNU Octave's side of ../dense.py, in single precision. It answers as ../time_dense.cpp does.
1;

function a = operand(n)
  a = 2 * rand(n, "single") - 1 + 2 * sqrt(n) * circshift(eye(n, "single"), floor(n / 3), 2);
end

works = struct("add", @(a, b) a + b, "scale", @(a, b) 2.5 * a, "transpose", @(a, b) a.', ...
               "product", @(a, b) a * b, "inverse", @(a, b) inv(a));
while ~isempty(operation = fscanf(stdin, "%s", 1))
  fscanf(stdin, "%s", 1);
  n = fscanf(stdin, "%d", 1);
  fscanf(stdin, "%d", 1);
  a = operand(n);
  b = operand(n);
  seconds = [];
  while numel(seconds) < 3 || sum(seconds) < 0.1
    c = [];
    start = cputime;
    c = works.(operation)(a, b);
    seconds(end + 1) = cputime - start;
  end
  printf("%g\n", min(seconds));
  fflush(stdout);
end
